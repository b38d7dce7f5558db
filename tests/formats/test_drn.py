"""Models in Storm's explicit format."""

import gzip

import pytest

from superlevel import MDP, InputError, evaluate, load
from superlevel.formats import (
    load_policy,
    to_drn,
)
from superlevel.formats.models import drn_body
from support.model_files import EXAMPLES, QUEUE

SHOP = """@type: MDP
@reward_models
{}
@nr_states
2
@model
state 0 [1, 0] init
\taction sell [0, 4]
\t\t1 : 1
\taction wait [0, 1]
\t\t0 : 1
state 1 [3, 0] empty
\taction wait [0, 0]
\t\t1 : 1
\taction {} [0, 2]
\t\t0 : 1
"""


def test_drn_reward_models_are_chosen_by_name():
    path = EXAMPLES / "queue.drn"
    assert load(path, "waiting").reward_vector == [0, 1, 1, 2, 2]
    assert load(path, "energy").reward_vector == [0, 1, 3, 1, 3]
    assert load(path, rewards_needed=False).reward_vector == [0] * 5
    for name in None, "time":
        with pytest.raises(InputError, match="'waiting', 'energy'"):
            load(path, name)


@pytest.mark.parametrize(
    ("line", "names"), [("rent  ", ["rent", ""]), (" sales ", ["", "sales"]), ("a  b", "ab")]
)
def test_drn_reward_models_may_have_no_name(file, line, names):
    path = file("m.drn", SHOP.format(line, "buy"))
    assert [load(path, name).reward_vector for name in names] == [[1, 1, 3, 3], [4, 1, 0, 2]]
    with pytest.raises(InputError, match="choose one with --reward"):
        load(path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.json", ["sell", "buy"]),
        ("p.json", [0, 1]),
        ("p.json", [{"sell": 1, "wait": 0}, {"buy": 1}]),
        ("p.csv", "state,action\n1,buy\n0,sell"),
    ],
)
def test_drn_choices_go_by_label_or_by_position(file, name, content):
    mdp = load(file("m.drn", SHOP.format("rent sales", "buy")), "sales")
    assert evaluate(mdp, load_policy(file(name, content), mdp)).value == [3, 3]


def test_drn_choice_labels_survive_and_must_be_unambiguous(file):
    mdp = load(file("m.drn", SHOP.format("rent sales", "wait")), "sales")
    again = load(file("n.drn", to_drn(mdp)))
    assert load_policy(file("p.json", ["wait", 1]), again) == ((0, 1), (0, 1))
    with pytest.raises(InputError, match="state 1 has no single choice labelled 'wait'"):
        load_policy(file("p.json", ["sell", "wait"]), again)
    alike = SHOP.format("rent sales", "wait").replace("wait [0, 0]", "sell [0, 0]")
    assert load(file("m.drn", alike), "rent").action_names == ["sell", "wait"]


def test_drn_says_which_of_several_starts_it_takes(file):
    mdp = load(file("m.drn", QUEUE.replace("full", "init")), "energy")
    assert (mdp.initial, mdp.repairs) == (
        {0: 1},
        ("started in state 0, the first of 2 labelled init",),
    )
    assert load(file("n.drn", to_drn(mdp))).labels == {"init": [0, 2]}


def test_drn_with_doubles_labels_and_added_rewards(file):
    content = (
        "@type: MDP\n@value_type: double\n@parameters\n\n@reward_models\n \n@nr_states\n2\n@model\n"
        'state 0 [0.5] "not init"\n//[x=0]\n\taction go [2]\n\t\t1 : 0.3333333333\n'
        "\t\t0 : 0.3333333333\n\t\t1 : 0.3333333333\n\taction __NOLABEL__ [0]\n\t\t0 : 1\n"
        "state 1 [1e-05] done init\n\taction go\n\t\t1 : 1"
    )
    expected = MDP(
        [[["1/3", "2/3"], [1, 0]], [[0, 1], None]], [["5/2", "1/2"], ["1e-5", 0]], initial=[0, 1]
    )
    assert load(file("m.drn.gz", gzip.compress(content.encode()))) == expected


def test_drn_comments_and_blank_lines_keep_line_numbers(file):
    path = file("m.drn", QUEUE.replace("\n\t\t1", " \n\n// note\n\t\t1").replace("2 [2", "2[2"))
    assert load(path, "energy") == load(EXAMPLES / "queue.drn", "energy")
    with pytest.raises(InputError, match="probability on line 31 is 'x'"):
        load(file("m.drn", QUEUE.replace("3/4", "x")), "energy")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("MDP", "CTMC", "only MDP and DTMC"),
        ("MDP", "DTMC", "more than one action"),
        ("@parameters\n", "@parameters\np", "has parameters"),
        ("states\n3", "states\n4", "declares 4 states, but there are 3"),
        ("states\n3", "states\n" + "9" * 15, "the limit is 20,000,000"),
        ("choices\n5", "choices\n6", "declares 6 choices"),
        ("state 2", "state 7", "line 26 should start state 2"),
        ("1 : 3/4", "3 : 3/4", "leads to state 3"),
        ("1 : 3/4", "9" * 30 + " : 3/4", "line 31 is not"),
        ("1 : 3/4", "-1 : 3/4", "line 31 is not"),
        ("1 : 3/4", "1 : 3 : 4", "line 31 is not"),
        ("1 : 3/4", "1 : 3/4 : 2 : 0", "line 31 is not"),
        ("state 2 [2, 0]", "state 2 [2, 0", "line 26 is not"),
        ("state 0", "// state 0", "a state is missing before line 14"),
        ("[2, 0]", "[2]", "line 26 has 1 rewards"),
        ("\t\t1 : 3/4\n\t\t2 : 1/4\n", "", "a successor is missing before the end"),
        ("\taction 0 [0, 0]\n", "", "an action is missing before line 14"),
        ("@model", "", "no @model"),
        ("1 : 3/4", "1 : [0.7, 0.8]", "intervals"),
        ("waiting energy", "energy", "line 13 has 2 rewards, but the header names 1"),
    ],
)
def test_bad_drn_names_the_cause(file, old, new, cause):
    with pytest.raises(InputError, match=cause):
        load(file("m.drn", QUEUE.replace(old, new)), "energy")


@pytest.mark.parametrize("filler", ["", "\n// a note", "\n  "])
def test_drn_is_the_same_wherever_it_is_cut_into_blocks(file, monkeypatch, filler):
    whole = load(EXAMPLES / "queue.drn", "energy")
    monkeypatch.setattr(drn_body, "_BLOCK", 1)
    assert load(file("m.drn", QUEUE.replace("\nstate", filler + "\nstate")), "energy") == whole
    with pytest.raises(InputError, match="line 26 should start state 2"):
        load(file("m.drn", QUEUE.replace("state 2", "state 1")), "energy")
