"""Matplotlib figures from plain data, for the commands and for the figures of claims."""

BLUE, ORANGE, GREY = "#0072B2", "#D55E00", "#666666"  # told apart with any colour vision
