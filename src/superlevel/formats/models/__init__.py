"""Models in and out.

`loading` picks a reader for each format. Every reader ends with a `RawModel`, whose `to_mdp` checks
it and makes its numbers exact. `writing` goes the other way.
"""
