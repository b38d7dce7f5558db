from copy import deepcopy

from superlevel import Evidence
from superlevel.theorems.zeng2023.theorem_2 import theorem_2


def test_theorem_2_records_its_figure_from_a_copy_of_the_case():
    evidence = Evidence()
    theorem_2.check(deepcopy(theorem_2.given[0]), evidence)
    figure = evidence.data["return_along_path"]
    assert min(figure["line"]) + 0.1 < min(figure["path"])
