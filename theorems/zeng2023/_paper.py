PAPER = "Zeng, Doan and Romberg (2023)"
