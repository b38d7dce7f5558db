"""Running the trials of `superlevel regret`, and what it prints and saves."""

import io
import re
import sys
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from fractions import Fraction
from pathlib import Path
from typing import Any

from filelock import FileLock

from superlevel.campaign import Workers
from superlevel.cli import output
from superlevel.cli.regret_planning import UserCode
from superlevel.episodic import Summary, Trial, TrialResult, figure_data, rows_csv, summarize, sweep
from superlevel.errors import InputError
from superlevel.exact.numbers import decimal
from superlevel.files import OutputFolder
from superlevel.wording import printable


class RegretResults:
    def __init__(
        self, adversary: str, planned: Sequence[Trial], repairs: Sequence[str], out: Path
    ) -> None:
        self.adversary, self.planned, self.repairs = adversary, planned, repairs
        self.folder = OutputFolder(out)
        varied: dict[str, set[Any]] = {
            "episodes": {t.episodes for t in planned},
            "corruption": {t.target for t in planned},
        }
        stem = re.sub(r"[^\w-]+", "-", Path(adversary.partition("::")[0]).name.split(".")[0])
        self.csv = f"regret/{stem}.csv"
        self.plots = {x: f"regret/{stem}-against-{x}.png" for x in varied if len(varied[x]) > 1}
        for name in (self.csv, *self.plots.values()):
            self.folder.require_ours(name)
        self.rows: list[TrialResult] = []
        self.files: list[Path] = []
        self.certificate: dict[str, Any] | None = None
        self.interrupted = False

    def gather(self, workers: Workers) -> None:
        """Whatever ends a sweep early, the runs that finished are kept."""
        try:
            with output.progress_bar() as bar, closing(sweep(self.planned, workers)) as rows:
                task = bar.add_task("runs", total=len(self.planned))
                for row in rows:
                    self.rows.append(row)
                    bar.advance(task)
        except KeyboardInterrupt:
            self.interrupted = True
            done = f"{len(self.rows)} of {len(self.planned)} runs"
            print(f"interrupted after {done}", file=sys.stderr)
        except Exception:
            if self.rows:
                self.save()
                saved = printable(str(self.files[0]))
                print(f"the runs that finished are in {saved}", file=sys.stderr)
            raise

    def certify(self, path: Path) -> None:
        row, certificate = self.planned[0].certify()
        self.rows = [row]
        self.certificate = {"path": certificate.save(path), "statement": certificate.statement}

    def save(self) -> None:
        if not self.rows:
            return
        place = {(t.name, t.episodes, t.target, t.seed): i for i, t in enumerate(self.planned)}
        self.rows.sort(
            key=lambda row: place.get((row.learner, row.episodes, row.target, row.seed), 0)
        )
        self.files = [self._add_to_csv()]
        title = printable(f"Regret on {Path(self.adversary).name}: mean and range over seeds")
        for x, name in self.plots.items():
            from superlevel.plots.regret import regret_figure

            picture = io.BytesIO()
            regret_figure(figure_data(self.rows, x, title)).savefig(picture, format="png")
            self.files.append(self.folder.write(name, picture.getvalue()))

    def _add_to_csv(self) -> Path:
        """Earlier rows stay, and a run that gave the same result before is listed once."""
        header, *new = rows_csv(self.rows, printable(self.adversary)).splitlines()
        path = self.folder.root / self.csv
        try:
            with FileLock(self.folder.root / ".superlevel-regret-lock"):  # two runs may share it
                self.folder.require_ours(self.csv)
                columns, *old = path.read_text("utf-8").splitlines() if path.exists() else [header]
                padding = "," * (header.count(",") - columns.count(","))  # for later columns
                lines = dict.fromkeys([header, *(line + padding for line in old), *new])
                return self.folder.write(self.csv, "".join(f"{line}\n" for line in lines))
        except OSError as error:
            raise InputError(f"cannot write into {self.folder.root}: {error.strerror}") from error

    def print_json(self) -> None:
        runs = [
            row._asdict() | {"corruption": asdict(row.corruption), "regret": asdict(row.regret)}
            for row in self.rows
        ]
        output.print_json(
            {
                "adversary": self.adversary,
                "runs": runs,
                "interrupted": self.interrupted,
                "repairs": self.repairs,
                "files": self.files,
                "certificate": self.certificate,
            }
        )

    def print_table(self) -> None:
        for repair in self.repairs:
            output.say(f"repaired: {repair}")
        if not self.rows:
            return
        summaries = sorted(summarize(self.rows), key=lambda summary: summary.learner)
        headers = ["learner", "T", "C^P", "runs", "mean R_T", "range", "R_T/T", "R_T/F", "U"]
        if not any(summary.bound for summary in summaries):
            headers.remove("U")
        output.print_table(headers, (_cells(summary)[: len(headers)] for summary in summaries))
        output.say()
        for note in self._notes():
            output.say(note)
        if self.certificate:
            regret, terms, _ = self.certificate["statement"].partition(" In the formulas")
            more = " `superlevel check` prints the terms of the regret." if terms else ""
            output.say(f"checked: {regret}{more}")
            output.say(f"wrote {self.certificate['path']}")
        for path in self.files:
            output.say(f"wrote {path}")

    def _notes(self) -> list[str]:
        notes = [
            "The table is rounded; the CSV has each run's exact regret.",
            "F is Theorem 1's formula with constant 1 and no logarithms: a yardstick, not a bound.",
        ]
        if not all(isinstance(trial.learner, UserCode) for trial in self.planned):
            notes.append("The reconstruction is ours, not the authors' CR-UOB-REPS.")
        if not self.certificate and any(row.bound for row in self.rows):
            notes.append(
                "U is the certified preset's regret bound, the largest over the runs. Here it is "
                "worked out in floats and not checked; --certificate checks it for one run."
            )
        if self.certificate and self.rows[0].bound is None:
            notes.append(
                "The certificate gives this run's exact regret, and no guarantee. Only the "
                "certified preset, with a guess of at least C^P, has one."
            )
        if not all(row.regret.exact for row in self.rows):
            notes.append(
                "The search for the best fixed policy was cut short, so each regret is a certified "
                "interval and the mean is an upper bound. Raise --nodes to narrow it."
            )
        if not all(row.corruption.exact for row in self.rows):
            notes.append(
                "The kernels are too many for the linear program, so C^P is a certified interval; "
                "its upper end is what learners are told by default."
            )
        return notes


def _cells(summary: Summary) -> list[Any]:
    return [
        summary.learner,
        summary.episodes,
        _span(summary.corruption.lower, summary.corruption.upper),
        summary.seeds,
        _rough(summary.mean),
        _span(summary.low, summary.high) if summary.low < summary.high else None,
        decimal(summary.mean / summary.episodes, 3),
        f"{summary.mean / summary.formula:.2g}",
        summary.bound and round(summary.bound),
    ]


def _rough(value: Fraction) -> str:
    return str(round(value)) if abs(value) >= 1000 else decimal(value, 4)


def _span(low: Fraction, high: Fraction) -> str:
    return _rough(low) if low == high else f"{_rough(low)} to {_rough(high)}"
