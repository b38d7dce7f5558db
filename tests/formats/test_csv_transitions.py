"""Models in CSV, one row per transition, as people save and type them."""

from fractions import Fraction

import pytest

from superlevel import MDP, InputError, load
from superlevel.formats import (
    load_policy,
)
from support.model_files import HEADER, MACHINE

NOTED = HEADER.replace("\n", ",note\n")
ACTION_FIRST = "action,state,next_state,probability,reward\n"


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
