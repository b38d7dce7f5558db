"""A cited lemma must be proved, and must be given what its kinds and hypotheses ask."""

import pytest

from superlevel.checker import Invalid
from superlevel.checker.lemma import sorts
from support.lemmas.drafts import *


def citing(lemma, conclusion, values, *hypotheses):
    draft = Draft(conclusion, *hypotheses, lemmas=[lemma]).define().define(*values)
    for number in range(len(hypotheses)):
        draft.line("hypothesis", number)
    draft.line("cite", 0, [draft[each] for each in values], 0)
    return draft


def test_a_citation_needs_the_lemmas_hypotheses():
    lemma = Draft((("multiply", x, x), ">", 0), (x, ">", 0)).define()
    lemma.line("product", *[lemma.line("hypothesis", 0)] * 2)
    goal = (("multiply", y, y), ">", 0)
    assert citing(lemma, goal, [y], (y, ">", 0)).prove()
    for hypotheses in ([], [(y, ">=", 0)]):
        with pytest.raises(Invalid, match="hypothesis of a cited lemma"):
            citing(lemma, goal, [y], *hypotheses).prove()


def test_a_cited_lemma_needs_its_own_proof():
    with pytest.raises(Invalid, match="conclusion is not proved"):
        citing(Draft((x, ">", 0)).define(), (y, ">", 0), [y]).prove()


def test_a_lemma_cannot_cite_itself():
    lemma = Draft((x, ">", 0)).define()
    lemma.line("cite", 0, [lemma[x]], 0)
    with pytest.raises(Invalid, match="a lemma must be from"):
        citing(lemma, (y, ">", 0), [y]).prove()


def test_a_term_that_the_lemmas_hypothesis_defined_must_be_defined_again():
    root = ("sqrt", x)
    lemma = Draft((x, ">=", 0), (root, "==", root)).define()
    assert lemma.prove()
    with pytest.raises(Invalid, match="nonnegative radicand"):
        citing(lemma, (y, ">=", 0), [y]).prove()


def test_a_citation_gives_one_defined_term_for_each_input():
    lemma = Draft((x, "==", x)).define()
    for values in ([], [y, y]):
        with pytest.raises(Invalid, match="other inputs"):
            citing(lemma, (y, "==", y), values).prove()
    draft = Draft((y, "==", y), lemmas=[lemma]).define()
    draft.line("cite", 0, [draft["log", y]], 0)
    with pytest.raises(Invalid, match="before it is defined"):
        draft.prove()


def accepts(kind, offered):
    """Whether an input of the offered kind may stand for one of this kind."""
    lemma = Draft((0, "==", 0), unused=given(z=kind)).define()
    draft = Draft((0, "==", 0), unused=given(z=offered), lemmas=[lemma]).define()
    draft.line("cite", 0, [0], 0)
    with pytest.raises(Invalid, match=r"not shown to be of the kind|^the case") as refusal:
        check("proof", draft.problem, draft.witness(example={}))
    return "the case" in str(refusal.value)  # the example is read last


WIDER = {
    "ErgodicTransitions": ["Transitions"],
    "DeterministicTransitions": ["Transitions"],
    "PositivePolicy": ["Policy"],
    "DeterministicPolicy": ["Policy"],
    "PositiveDistribution": ["Distribution"],
    "State": ["Distribution"],
    "PositivePairDistribution": ["PairDistribution"],
    "Aggregation": ["Chain"],
    "Rewards": ["ActionValues"],
    "Values": ["ActionValues"],
    "Real": ["Values", "ActionValues"],
    "Share": ["Real", "Values", "ActionValues", "Rewards"],
    "Discount": ["Share", "Real", "Values", "ActionValues", "Rewards"],
}


@pytest.mark.parametrize("offered", sorts.INPUTS)
def test_an_input_stands_only_for_its_own_kind_or_a_wider_one(offered):
    accepted = {kind for kind in sorts.INPUTS if accepts(kind, offered)}
    assert accepted == {offered, *WIDER.get(offered, [])}
