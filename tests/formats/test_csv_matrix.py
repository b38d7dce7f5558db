"""Markov chains as square matrices in CSV."""

import pytest

from superlevel import MDP, InputError, load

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
