"""A sweep's rows, in a spreadsheet and in a plot."""

from superlevel.episodic import (
    FAMILIES,
    Reconstruction,
    Robust,
    figure_data,
    learner_name,
    rows_csv,
    sweep,
    trials,
)
from superlevel.plots.regret import regret_figure


def test_a_learner_has_one_colour_in_every_plot():
    def colours(*learners):
        named = {learner_name(learner): learner for learner in learners}
        rows = list(
            sweep(trials(FAMILIES["ladder"], named, episodes=[8], corruption=[0, 2], seeds=[0]))
        )
        legend = regret_figure(figure_data(rows, "episodes", "")).legends[0]
        return [line.get_color() for line in legend.legend_handles]

    [plain], (robust, same, _, _) = (
        set(colours(Reconstruction())),
        colours(Robust(), Reconstruction()),
    )
    assert plain == same != robust


def test_names_stay_text_in_a_spreadsheet_and_in_a_plot():
    names = ["=1+1", r"_$\bad$"]
    learners = dict.fromkeys(names, Reconstruction())
    rows = list(sweep(trials(FAMILIES["ladder"], learners, episodes=[8, 16], seeds=[0])))
    assert rows_csv(rows).splitlines()[1].startswith("'=1+1,8,0,")
    figure = regret_figure(figure_data(rows, "episodes", r"$\bad$"))
    figure.draw_without_rendering()
    assert [text.get_text() for text in figure.legends[0].get_texts()] == names
