"""JSON, CSV and DRN models and policies, as they are really written."""

import gzip
import json
import subprocess
import sys
from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from superlevel import MDP, InputError, evaluate, load, solve
from superlevel.formats import (
    limits,
    load_policy,
    load_reward_set,
    read_policy,
    save,
    to_drn,
)
from superlevel.formats.models import raw
from superlevel.strategies import mdps
from support.places import ROOT

EXAMPLES = ROOT / "examples" / "models"
MACHINE = (EXAMPLES / "machine.csv").read_text()
QUEUE = (EXAMPLES / "queue.drn").read_text()
PUTERMAN = MDP([[["1/2", "1/2"], [0, 1]], [[0, 1], None]], [[5, 10], [-1, None]])
ROWS = [[[0.5, 0.5], [0, 1]], [[0, 1], None]]
HEADER = "state,action,next_state,probability,reward\n"
NOTED = HEADER.replace("\n", ",note\n")
ACTION_FIRST = "action,state,next_state,probability,reward\n"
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


@pytest.fixture(params=["directly", "in bulk"])
def file(tmp_path, request, monkeypatch):
    """Writes a file. Every test that reads one does so in both of the ways that there are."""
    if request.param == "in bulk":
        monkeypatch.setattr(raw, "_SMALL", 0)

    def write(name, content):
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "document",
    [
        {"transitions": ROWS, "rewards": [[5, 10], [-1, None]]},
        {"P": ROWS, "R": [["5", 10.0], -1], "name": "two states"},
        {"transitions": [ROWS[0], [[0, 1], [0, 0]]], "R": [[5, 10], [-1, "-inf"]]},
        {"P": [[{"1": "1/2", "0": 0.5}, {"1": 1}], {"0": {"1": 1}}], "R": [[5, 10], {"0": -1}]},
        {"P": ROWS, "R": [[[4, 6], {"1": 10}], [[99, -1], None]]},
        {
            "transitions": {
                "a": {"x": {"a": 0.5, "b": 0.5}, "y": {"b": 1}},
                "b": {"x": {"b": 1}},
            },
            "rewards": {"b": -1, "a": {"y": 10, "x": 5}},
        },
    ],
)
def test_json_forms(file, document):
    mdp = load(file("m.json", document))
    assert (mdp, mdp.repairs) == (PUTERMAN, ())


def test_json_names_start_and_unknown_keys(file):
    document = {"states": ["a", "b"], "P": ROWS, "initial": "b", "gamma": 0.9}
    mdp = load(file("m.json", document))
    assert (mdp.state_names, mdp.initial) == (["a", "b"], {1: 1})
    assert mdp.repairs == ("ignored the key 'gamma'",)


def test_json_chain_and_other_axes(file):
    assert load(file("m.json", [[0, 1], [1, 0]])) == MDP([[[0, 1]], [[1, 0]]])
    path = file("m.json", {"P": [[[0, 1], [1, 0]]], "R": [[1], [2]]})
    assert load(path, axes="action,state,next") == MDP([[[0, 1]], [[1, 0]]], [[1], [2]])
    with pytest.raises(InputError, match="--axes action,state,next"):
        load(path)


@pytest.mark.parametrize("key", ["P", "Q", "transition_matrix"])
def test_a_cube_under_another_tools_key_needs_its_axes(file, key):
    cube = [[[0.25, 0.75], [1, 0]], [[0, 1], [0.5, 0.5]]]
    path = file("m.json", {key: cube})
    with pytest.raises(InputError, match="give --axes"):
        load(path)
    assert load(path, axes="action,state,next").transitions[0][1] == (0, 1)
    assert load(path, axes="state,action,next") == load(file("n.json", {"transitions": cube}))


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_json_in_any_order_of_the_axes(file, order):
    kernel = np.array([[[1, 3], [4, 0], [2, 2]], [[0, 4], [3, 1], [4, 0]]]) / 4
    paid = np.arange(12).reshape(2, 3, 2)
    axes = ",".join(["state", "action", "next"][i] for i in order)
    moved = {"P": kernel.transpose(order).tolist(), "R": paid.transpose(order).tolist()}
    expected = MDP(kernel.astype(str).tolist(), (kernel * paid).sum(2).astype(str).tolist())
    assert load(file("m.json", moved), axes=axes) == expected


@pytest.mark.parametrize(
    "rewards", [[[6, 0], [0, 2]], [{"0": 6}, {"1": 2}], [[3], {"1": 2}], [3, [0, 2]], [[3], [1]]]
)
def test_a_chains_rewards_are_by_next_state(file, rewards):
    assert load(file("m.json", {"P": [[0.5, 0.5]] * 2, "R": rewards})).reward_vector == [3, 1]


def test_json_names_that_are_one_number_stay_apart(file):
    mdp = load(file("m.json", {"P": {"0": {"1": {"00": 1}}, "00": {"01": {"0": 1}}}}))
    assert (mdp.state_names, mdp.action_names) == (["0", "00"], ["1", "01"])
    assert mdp == MDP([[[0, 1], None], [None, [1, 0]]])


def test_json_keeps_digits_that_a_float_would_lose(file):
    mdp = load(file("m.json", "[[0.99999999999999999999, 1e-20], [1e-400, 1]]"))
    assert mdp.transitions[0][0][1] == Fraction(1, 10**20)
    assert mdp.transitions[1][0][0] > 0


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"P": [[[1.5, -0.5]], [[0, 1]]]}, "state 0, action 0 gives state 1 the negative"),
        ({"P": [[[1, 0]], [[1]]]}, "state 1, action 0 has length 1"),
        ({"P": [[[1, 0], [1, 0]], [[1, 0]]]}, "state 1 has length 1.*write null"),
        ({"P": [[[1, 0]], [None]]}, "state 1 has no available action"),
        ({"P": [[[True, 0]], [[0, 1]]]}, "next state 0 must be a number"),
        ({"P": [[[False, 1]], [[0, 1]]]}, "next state 0 must be a number"),
        ({"P": [[{"7": 1}]]}, "names state '7'"),
        ({"P": ROWS, "R": [[5, None], [1, 1]]}, "reward at state 0, action 1 is missing"),
        ({"P": ROWS, "R": [[5, 1]]}, "the rewards has length 1"),
        ({"P": ROWS, "rewrads": [[5, 1]]}, "did you mean 'rewards'"),
        ({"P": ROWS, "transitions": ROWS}, "both give transitions"),
        ({"P": ROWS, "initial": [0.5, 0.4]}, "the initial distribution sums to 9/10"),
        ({"P": ROWS, "states": ["a", "b"], "initial": {"a": 1, "0": 1}}, "state '0' twice"),
        ({"P": ROWS, "states": ["a", "a"]}, "two states are named 'a'"),
        ({"P": [{"0": 0.5, "00": 0.5}]}, "states '0' and '00' are the same number"),
        ({"P": ROWS, "labels": {"goal": [2]}}, "the label 'goal' names state 2"),
        ({"rewards": [[0]]}, "no key 'transitions'"),
        ({"P": []}, "no states"),
        ('{"P": [[[NaN]]]}', "state 0, action 0, next state 0 is nan"),
        ('{"P": [[[1]]], "P": [[[1]]]}', "appears twice"),
        ('{"P": [[[1/2, 1/2]]]}', "line 1, column 11.*needs quotes"),
        ('{"P": [[[1]]', "ends before"),
        ("[" * 100_000, "nested too deeply"),
        ("[[" + "1" * 200_000 + "]]", "more than 100,000 digits"),
        ("[[1e999999999]]", "exponent"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_json_names_the_cause(file, content, cause):
    with pytest.raises(InputError, match=rf"m\.json: .*{cause}"):
        load(file("m.json", content))


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + MACHINE.replace("\n", "\r\n"),
        MACHINE.replace("\n", "\r"),
        MACHINE.replace(",", ";").replace(".", ","),
        MACHINE.replace(",", "\t"),
        MACHINE.replace(",", " , "),
        MACHINE.replace("\n", ",,\n,,,,,,\n\n"),
        "Each state and action of a machine\n\n" + MACHINE + "# the end\n",
        "# " + MACHINE.replace(",", "  "),
        MACHINE.replace(HEADER, '"State","Action","Next State","Prob","Reward"\n'),
        MACHINE.replace("0.9", "90%").replace("0.1", "1/10").replace("-", "\u2212"),
        MACHINE.replace("good,0.9,10", "good,0.5,14\ngood,run,good,0.4,5"),
        "".join(f"{i or ''},{line}\n" for i, line in enumerate(MACHINE.splitlines())),
    ],
)
def test_csv_as_people_save_it(file, content):
    mdp = load(file("m.csv", content))
    assert mdp.state_names == ["good", "worn", "broken"]
    assert mdp.transitions[0][0] == (Fraction(9, 10), Fraction(1, 10), 0)
    assert mdp.reward_vector == [10, Fraction(7, 2), Fraction(-5, 2), -20]


@pytest.mark.parametrize(
    "comment",
    ["# y,a,a,1,9", "  ## y,a,a,1,9", "#,y,a,a,1,9", "// y,a,a,1,9", "% y,a,a,1,9", "#y,z,"],
)
def test_a_commented_row_is_not_read(file, comment):
    content = f"{ACTION_FIRST}{comment}\nx,a,a,1,2\n{comment}"
    assert load(file("m.csv", content)) == MDP([[[1]]], [[2]])


@pytest.mark.parametrize("name", ["#1", "# 1", "%a"])
def test_a_state_may_look_like_a_comment(file, name):
    content = f"{NOTED}{name},x,b,1,1,\n# {name},y,b,1,9,\nb,x,{name},1,2,back\n{name},z,b,1,3"
    mdp = load(file("m.csv", content))
    assert (mdp.state_names, mdp.reward_vector) == ([name, "b"], [1, 3, 2])
    assert load_policy(file("p.csv", f"state,action\n{name},z\n# b,z"), mdp)[0] == (0, 1)


def test_a_quoted_note_may_span_lines(file):
    mdp = load(file("m.csv", NOTED + 'a,x,a,1,2,"one, two\n# three"\na,y,a,1,5,6" nail'))
    assert (mdp.reward_vector, mdp.repairs) == ([2, 5], ("ignored the column 'note'",))


def test_csv_with_the_columns_of_rs_pomdp_package(file):
    content = '"","action","start.state","end.state","probability"\n"1","go","a","b",1\n'
    assert load(file("m.csv", content + '"2","go","b","b",1')) == MDP([[[0, 1]], [[0, 1]]])


NAMES, NUMBERS = ["sun", "light rain", "p"], "0.5,0.25,0.25\n0.5,0,0.5\n0.2,0.2,0.6\n"


def labelled(top, sides):
    rows = zip(sides, NUMBERS.splitlines(), strict=True)
    return top + "".join(f"{side},{row}\n" for side, row in rows)


@pytest.mark.parametrize(
    ("content", "names"),
    [
        (NUMBERS, None),
        ("# saved by NumPy\n" + NUMBERS.replace(",", " ").replace("0.5", "5.000e-01"), None),
        ("0,1,2\n" + NUMBERS, None),
        (labelled(",0,1,2\n", "012"), None),
        (labelled("", "012"), None),
        (labelled(",0.0,1.0,2.0\n", "012"), None),
        (labelled('"","V1","V2","V3"\n', ['"1"', '"2"', '"3"']), ["1", "2", "3"]),
        (labelled('"","V1","V2","V3"\n', NAMES), NAMES),
        (labelled(",sun,light rain,p\n", "012"), NAMES),
        (labelled("state,sun,light rain,p\n", NAMES), NAMES),
        (labelled(",sun,light.rain,p\n", NAMES), NAMES),
        (labelled("", NAMES), NAMES),
        ("sun,light rain,p\n" + NUMBERS, NAMES),
        (labelled('"a","b","c"\n', "abc").replace(",", " "), ["a", "b", "c"]),
        (labelled(",#1,#2,#3\n", ["#1", "#2", "#3"]), ["#1", "#2", "#3"]),
        (labelled(",a,b,c\n", "abc").replace(",", ";").replace(".", ","), ["a", "b", "c"]),
        (",X2,X0,X1\n0,0.25,0.5,0.25\n1,0.5,0.5,0\n2,0.6,0.2,0.2", None),
        ("from,c,a,b\na,0.25,0.5,0.25\nb,0.5,0.5,0\nc,0.6,0.2,0.2", ["a", "b", "c"]),
        (
            "Weather,,,,,\n,,,,,\n,,a,b,c,\n,a,50%,25%,1/4,\n,b,50%,,50%,\n,c,20%,20%,60%,\n",
            ["a", "b", "c"],
        ),
    ],
)
def test_a_matrix_as_people_save_it(file, content, names):
    mdp = load(file("m.csv", content))
    assert mdp == MDP([[row.split(",")] for row in NUMBERS.split()])
    assert mdp.state_names == names


def test_blank_cells_of_a_matrix_are_zero(file):
    mdp = load(file("m.csv", ",0.5,0.5\n1,,\n,1,"))
    assert mdp == MDP([[[0, "1/2", "1/2"]], [[1, 0, 0]], [[0, 1, 0]]])


def test_a_matrix_with_a_column_per_state_needs_its_axes(file):
    path = file("m.csv", ",b,a\na,1,0.25\nb,0,0.75")
    with pytest.raises(InputError, match=r"columns sum to 1.*--axes"):
        load(path)
    assert load(path, axes="next,state") == MDP([[["1/4", "3/4"]], [[1, 0]]])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("0.3,0.7\n0.5,0.5\n1,0", "not a square matrix: it has 3 rows and 2 columns"),
        ("1,0\n0.5,0.5\n1,0", "not a square matrix"),
        ("1,0,0\n0,1,0\n1", "its rows differ in length"),
        (labelled(",a,b,d\n", "abc"), "the rows are 'a', 'b', 'c', but the columns are"),
        (labelled(",1,2,3\n", "012"), "give both the same labels"),
        (labelled(",to b,to a,to c\n", "abc"), "give both the same labels"),
        (labelled(",a,a,b\n", "aab"), "two states are named 'a'"),
        ("from,0,1\n0,0.5,0.5", "not a square matrix"),
        (",b,1\na,1,0\n1,0,1", "a probability on line 1 is 'b'"),
        (",a,b,Sum\na,1,0,1\nb,0,1,1", "but the columns are 'a', 'b', 'Sum'"),
        ("NA,0.5,0.5\n1,0,0\n1,0,0", "a probability on line 1 is 'NA'"),
        (",a,b\na,1,0\nb,NA,1", "a probability on line 3 is 'NA'"),
        (",a,b\na,1,0\nb,0,0", "the probabilities of state 'b' are 0"),
    ],
)
def test_a_bad_matrix_names_the_cause(file, content, cause):
    with pytest.raises(InputError, match=cause):
        load(file("m.csv", content))


def test_csv_numbers_keep_their_order_and_need_not_be_dense(file):
    mdp = load(file("m.csv", HEADER + "1000000000000,2,9.0,1,1\n9,0,1E+12,1,2\n"))
    assert mdp.state_names == ["9", "1000000000000"]
    assert mdp == MDP([[[0, 1], None, None], [None, None, [1, 0]]], [[2, 0, 0], [0, 0, 1]])


def test_csv_names_that_look_the_same_are_the_same(file):
    assert load(file("m.csv", HEADER + "\u00e9,a,e\u0301,1,0")).states == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (HEADER + "a,x,b,1,0", "line 2 leads to state 'b', which has no row"),
        (HEADER + "\na,x,a,1,0\na,y,a,2-Jan,0", "probability on line 4 is '2-Jan'"),
        (HEADER + "a,x,a,1,", "reward on line 2 is empty"),
        (HEADER + "a,x,a,1,0,5", "line 2.*6 cells"),
        (HEADER + 'a,x,a,1,"1,000"', "a decimal or thousands"),
        (HEADER + 'a,x,a,"1,0",1.000', "a decimal or thousands"),
        (HEADER.replace(",", ";") + "a;x;a;1;1.000", "a decimal or thousands"),
        (HEADER + "0,0,0,1,0\nNaN,0,0,1,0", "line 3 is 'NaN'"),
        (HEADER + "on,x,on,1,0\nOn,y,on,1,5", "is it 'on'"),
        (HEADER.replace("reward", "cost") + "a,x,a,1,3", "no column 'reward'"),
        (HEADER, "no rows"),
        ("0,0,0,1,0", "no header"),
        ("from,to\n0,1\n1,0", "the column 'probability' is missing"),
        ("state,action,next_state\na,x,a", "the column 'probability' is missing"),
        ("state,next_state,,probability\na,a,7,1", "if it is 'number 3', rename it"),
        (NOTED + 'a,x,a,1,0,"5 inch\na,y,a,1,9,', "line 2 leaves a quote open"),
        (NOTED + 'a,x,a,1,0,"5 inch\na,y,a,1,9,6 inch"', "line 2 leaves a quote open"),
        (HEADER + 'a,x,a,1,0\na,"y,a,1,9\na,"z",a,1,0', "line 3 leaves a quote open"),
        (HEADER + "a,x,a,1,0\n#a,y,a,1,9", "line 3 starts with '#a', which may be a comment or"),
        (ACTION_FIRST + "x,a,a,1,0\n//y,a,a,1,9", "may be a comment or a name"),
        (HEADER + "#1,x,#1,1,0\n#1,y,#1,1", "line 3.*has 4 cells"),
        (HEADER + "1,x,1,1,0\n01,y,1,1,9", "states '1' and '01' are the same number"),
        (HEADER + "1,x,1,0.5,0\n1,x,1.0,0.5,9", "states '1' and '1.0' are the same number"),
        (HEADER + "a,1,a,0.5,0\na,+1,a,0.5,9", "actions '1' and '.1' are the same number"),
        (HEADER + "a,x,0,1,0\n0,x,00,1,9", "leads to state '00', which has no row"),
        (MACHINE.encode("utf-16"), "save the file as UTF-8"),
    ],
)
def test_bad_csv_names_the_cause(file, content, cause):
    with pytest.raises(InputError, match=cause):
        load(file("m.csv", content))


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


@pytest.mark.parametrize("ending", ["json", "drn", "drn.gz"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "m.json",
            {"P": {"a": [{"b": 1}], "b": [{"b": 1}]}, "labels": {"x": [1, "a"], "y": ["b"]}},
        ),
        ("m.csv", "state,next_state,probability,state_labels\na,b,1,x\nb,b,1,y x"),
    ],
)
def test_labels_are_read_and_written(file, tmp_path, name, content, ending):
    mdp = load(file(name, content))
    assert mdp.labels == {"x": [0, 1], "y": [1]}
    assert load(save(mdp, tmp_path / f"out.{ending}")).labels.items() >= mdp.labels.items()


def test_the_start_survives_drn(tmp_path):
    mdp = MDP([[[1, 0]], [[0, 1]]], [[2], [7]], initial=["4/5", "1/5"])
    assert solve(load(save(mdp, tmp_path / "m.drn"))).initial_value == 3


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


@given(mdp=mdps(kind="any", min_reward=-2, allow_unavailable=True))
def test_saved_models_load_unchanged(tmp_path_factory, mdp):
    folder = tmp_path_factory.mktemp("saved")
    assert load(save(mdp, folder / "m.json.gz")) == mdp
    from_drn = load(save(mdp, folder / "m.drn.gz"))
    assert from_drn.model_document() == mdp.model_document()
    assert (from_drn.reward_vector, from_drn.initial) == (mdp.reward_vector, mdp.initial)


def test_saved_json_keeps_names_long_numbers_and_many_actions(file, tmp_path):
    tiny = Fraction(1, 7**6000)
    long = MDP([[[tiny, 1 - tiny]], [[1, 0]]], [[tiny], [-(2**63)]])
    many = load(file("m.csv", HEADER + "".join(f"s,a{i},s,1,{i}\n" for i in range(40))))
    for mdp in long, many, load(EXAMPLES / "machine.csv"):
        again = load(save(mdp, tmp_path / "out.json"))
        assert again == mdp
        assert (again.state_names, again.action_names) == (mdp.state_names, mdp.action_names)
    assert load(file("m.drn", to_drn(long))) == long


def test_limits_on_files(file, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "FREE_GZIP_BYTES", 1000)
    with pytest.raises(InputError, match="expands past the limit"):
        load(file("m.json.gz", gzip.compress(b" " * 10**6)))
    with pytest.raises(InputError, match="not complete, valid gzip"):
        load(file("m.drn.gz", gzip.compress(QUEUE.encode())[:-9]))
    with pytest.raises(InputError, match="common denominator"):
        load(file("m.json", {"P": [[[1]] * 9], "R": [[f"1/1{'0' * 20_000}{i}" for i in range(9)]]}))
    with pytest.raises(InputError, match="cannot read the file"):
        load(tmp_path / "absent.csv")
    monkeypatch.setattr(limits, "MAX_TEXT_BYTES", 100)
    with pytest.raises(InputError, match="larger than the limit"):
        load(EXAMPLES / "machine.csv")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.json", [0, [0.5, "1/2", None], 2]),
        ("p.json", {"policy": ["run", {"service": 0.5, "run": 0.5}, [0, 0, 1]], "value": []}),
        ("p.json", {"worn": [0.5, 0.5, 0]}),
        ("p.csv", "State;Action;Probability\nworn;run;0,5\nworn;service;50%\n"),
        ("p.csv", (EXAMPLES / "machine_policy.csv").read_text()),
    ],
)
def test_policy_forms(file, name, content):
    half = Fraction(1, 2)
    expected = ((1, 0, 0), (half, half, 0), (0, 0, 1))
    assert load_policy(file(name, content), load(EXAMPLES / "machine.csv")) == expected


@pytest.mark.parametrize("coefficients", [[[1, None], [1, None]], [None, [1, None]], {"0": None}])
def test_a_null_coefficient_is_not_zero(file, coefficients):
    path = file("r.json", {"inequalities": [{"coefficients": coefficients, "at_most": 1}]})
    with pytest.raises(InputError, match=r"inequality 0, state 0, action . is missing"):
        load_reward_set(path, PUTERMAN)


def test_a_printed_policy_goes_by_its_own_names(file):
    mdp = load(file("m.csv", HEADER + "a,-1,b,1,0\na,1,b,1,0\nb,0,a,1,0\nb,1,a,1,0"))
    printed = {"states": ["b", "a"], "actions": ["1", "0", "-1"], "policy": [0, [0, 0, 1]]}
    assert load_policy(file("p.json", printed), mdp) == ((1, 0, 0), (0, 0, 1))


def test_small_plain_files_are_read_without_numpy_or_scipy():
    code = f"""
import sys, superlevel.tabular.model
for name in "numpy", "scipy":
    sys.modules[name] = None  # importing it now fails
from superlevel.formats import load
for name, reward in ("machine.csv", None), ("riverswim.json", None), ("queue.drn", "energy"):
    load({str(EXAMPLES)!r} + "/" + name, reward)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_policy_floats_are_repaired_and_listed(file):
    table, repairs = read_policy(file("p.json", [[1 / 3, 1 - 1 / 3], 0]), PUTERMAN)
    assert table[0] == (Fraction(1, 3), Fraction(2, 3))
    assert len(repairs) == 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("p.json", [0, 1], "state 1 gives action 1 .* not available"),
        ("p.json", [0, 2], "names action 2"),
        ("p.json", [0], "has length 1"),
        ("p.json", [None, 0], "state 0 is missing"),
        ("p.json", [[0.5, 0.4], 0], "state 0 sums to 9/10"),
        ("p.json", [[1.5, -0.5], 0], "the probability -1/2"),
        ("p.json", [True, 0], "names action true"),
        ("p.csv", "state,action,weight\n0,0,0.5\n", "if it is 'weight', rename it"),
        ("p.csv", "state,action\n0,0\n0,1\n", "state 0 sums to 2"),
        ("p.csv", "state,action\n0,0\n5,0\n", "line 3 names state '5'"),
    ],
)
def test_bad_policy_names_the_cause(file, name, content, cause):
    with pytest.raises(InputError, match=cause):
        load_policy(file(name, content), PUTERMAN)


@pytest.mark.parametrize("name", ["machine.csv", "queue.drn", "riverswim.json"])
@given(data=st.data())
def test_a_damaged_file_is_refused_or_gives_a_valid_model(tmp_path_factory, name, data):
    text = (EXAMPLES / name).read_text()
    at, cut = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 9))
    path = tmp_path_factory.mktemp("damaged") / name
    path.write_text(
        text[:at] + data.draw(st.text('019-/.e,:"[]{} \n', max_size=4)) + text[at + cut :]
    )
    try:
        mdp = load(path, "energy" if name.endswith("drn") else None)
    except InputError:
        return
    assert mdp == MDP(mdp.transitions, mdp.rewards, initial=mdp.initial)
