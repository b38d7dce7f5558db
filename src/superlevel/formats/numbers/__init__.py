"""From numbers as files hold them to exact ones.

`raw` reads one number, `rationals` many at once, with `floats` saying what a float stands for, and
`distributions` turns rows of them into integer weights. Only `raw` does without NumPy.
"""
