from copy import deepcopy

from superlevel import Evidence
from superlevel.runner import find


def test_theorem_2_records_its_figure_from_a_copy_of_the_case():
    [entry] = find(["zeng2023/theorem-2"])
    evidence = Evidence()
    entry.claim.check(deepcopy(entry.claim.given[0]), evidence)
    figure = evidence.data["return_along_path"]
    assert min(figure["line"]) + 0.1 < min(figure["path"])
