"""The commands. Results go to standard output; notes and progress to standard error."""

import json
import shlex
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO

from knn_core.analysis.export import as_saved_run
from knn_core.analysis.overview import class_sizes, duplicates_note
from knn_core.analysis.predict import predict
from knn_core.analysis.similar import Lookup, similar
from knn_core.analysis.sweep import sweep
from knn_core.analysis.tuning import TUNED, tune
from knn_core.analysis.validation import choose_k
from knn_core.cli.output import STANDARD_OUTPUT, Output
from knn_core.dataset import Dataset
from knn_core.errors import KNNLabError, counted, listed, quoted
from knn_core.experiment import Experiment
from knn_core.origin.options import FILE_OPTIONS, ReadOptions, as_options
from knn_core.runtime.parallel import Progress
from knn_core.settings import DECLARED, MAX_K, Settings
from knn_core.splits.choice import with_split_plan
from knn_core.tables.load import open_run, run_of, without_guessed_label
from knn_core.tables.runs import Run

_QUIET_SECONDS = 0.5  # a quicker command shows no progress bar
_OTHER_FORMATS = (".xlsx", ".xls", ".xlsb", ".ods", ".parquet", ".json", ".gz", ".zip", ".png", ".jpg", ".jpeg")


def inspect_command(arguments: Namespace) -> None:
    """Print how the file is read, and its open questions."""
    run = _run(arguments)
    data = open_run(run)
    if not data.origin.label_question:
        data = with_split_plan(data, run.settings)
    origin = data.origin
    report: dict[str, Any] = {
        "format": origin.form,
        "rows": len(data),
        "task": data.task,
        "label": data.target.name or None,
        "classes": class_sizes(data),
        "numeric": [feature.name for feature in data.features if feature.categories is None],
        "categorical": [feature.name for feature in data.features if feature.categories is not None],
        "ignored": origin.ignored,
        "questions": _questions(data),
        "notes": [*origin.warnings, *origin.notes, *filter(None, [duplicates_note(data)])],
    }
    if arguments.json:
        print(json.dumps(report, indent=2))
        return
    print(f"Read as:     {origin.form}\nRows:        {len(data):,}")
    label = data.target.title
    print("Label:      ", f"not settled; this report assumes {label}" if origin.label_question else label)
    print("Task:       ", data.task)
    if report["classes"]:
        print("Classes:    ", ", ".join(f"{quoted(name)} {count:,}" for name, count in report["classes"].items()))
    for kind in ("numeric", "categorical"):
        print(f"{kind.title() + ':':<12}", listed(report[kind], 20) or "none")
    for note in (*origin.left_out, *report["notes"]):
        print(f"Note:        {note}")
    for question in origin.questions:
        print(f"Question:    {question}")


def evaluate_command(arguments: Namespace) -> None:
    """Print the test scores for one K or a range, after cross-validating or tuning if that was asked for."""
    (data, settings), ks = _load(arguments), arguments.k
    settings = _tuned(arguments, data, settings)
    report: dict[str, Any] = {"settings": vars(settings)} if arguments.tune else {}
    if arguments.cv is not None:
        with _progress("Cross-validating") as progress:
            most = ks[-1] if ks and len(ks) > 1 else MAX_K
            choice = choose_k(data, settings, arguments.cv, arguments.score, most, progress)
        lines = enumerate(zip(choice.scores.tolist(), choice.errors.tolist(), strict=True), 1)
        report["cv"] = {
            "folds": arguments.cv,
            "score": choice.score.name,
            "best_k": choice.best_k,
            "simplest_k": choice.simplest_k,
        }
        report["cv"]["results"] = [{"k": k, "score": score, "standard_error": error} for k, (score, error) in lines]
        ks = ks or range(choice.best_k, choice.best_k + 1)
    ks = ks or range(settings.k, settings.k + 1)
    experiment = Experiment(data, replace(settings, k=ks[-1]))
    with _progress("Searching") as progress:
        result = sweep(experiment, progress)
    by_k = {k: result.result(k) for k in ks}
    scores = by_k[ks[-1]]
    notes = [*data.origin.remarks, *scores.notes]
    results = [{"k": k, **each.figures(), **each.details()} for k, each in by_k.items()]
    report |= {
        "task": data.task,
        "label": data.label,
        "train_rows": len(experiment.train),
        "test_rows": len(experiment.test),
    }
    report |= {"split": scores.split, "tested_on": scores.tested_on, "verdict": scores.verdict}
    report |= {"clearly_better": scores.clearly_better, "questions": _questions(data)}
    report |= {"baseline": scores.baseline, "results": results}
    report["notes"] = [*notes, scores.tested_on] if scores.overlap else notes
    if arguments.json:
        print(json.dumps(report, indent=2))
        return

    _tell(notes)
    print(
        f"Predicting {quoted(data.label)}: {len(experiment.train):,} training rows, {len(experiment.test):,} test rows"
    )
    print(*scores.text_table(by_k), sep="\n")
    if not scores.overlap:
        print(scores.tested_on)
    if scores.needs_verdict:
        print(f"At K = {ks[-1]}: {scores.verdict}")
    if arguments.cv is not None:
        print(
            f"Recommended K: {choice.best_k} (cross-validated {choice.score.name} score {choice.best_score:.4f}); "
            f"the simplest within one standard error is K = {choice.simplest_k}."
        )


def predict_command(arguments: Namespace) -> None:
    """Write the predictions for a file of new rows."""
    output = _output(arguments, "CSV or .xlsx")
    data, settings = _load(arguments)
    settings = _tuned(arguments, data, settings)
    options = {name: getattr(arguments, f"new_{name}") for name in FILE_OPTIONS}
    with _progress("Predicting") as progress:
        result = predict(data, arguments.new, settings, progress, **options)
    output.write(result.xlsx() if output.name.lower().endswith(".xlsx") else result.csv())
    _tell([*data.origin.remarks, *(f"New file: {note}" for note in result.notes)])
    print(
        f"Trained on all {len(data):,} labelled rows. Wrote {counted(len(result.answers), 'row')} to {output.name}; "
        f"{int(result.far.sum()):,} far from the training data.",
        file=_beside(output),
    )


def save_command(arguments: Namespace) -> None:
    """Write the data, how it is read and the settings to one file."""
    output, run = _output(arguments, "a .knnlab file"), _run(arguments)
    data = open_run(run)
    data.require_settled_label()
    run = replace(run, settings=_tuned(arguments, data, run.settings))
    Experiment(data, run.settings)  # a run that cannot be opened is not worth saving
    output.write(as_saved_run(run, data))
    _tell(data.origin.remarks)
    print(
        f"Saved {counted(len(data), 'row')}, how they are read and the settings to {output.name}.", file=_beside(output)
    )


def similar_command(arguments: Namespace) -> None:
    """Print the rows that are most like one row, or write every row's to a file."""
    output = arguments.output and _output(arguments, "CSV")
    data = without_guessed_label(open_run(run := _run(arguments)))
    _tell([*data.origin.remarks, *data.target.lookup_notes])
    if output:
        with _progress("Searching") as progress:
            output.write(Lookup(data, run.settings).csv(run.settings.k, progress))
        return
    found = similar(data, arguments.to, arguments.row, settings=run.settings)
    report = {"row": found.row, "name": found.name, "neighbours": [other._asdict() for other in found.neighbours]}
    print(json.dumps(report, indent=2) if arguments.json else found)


COMMANDS = {
    "similar": similar_command,
    "inspect": inspect_command,
    "evaluate": evaluate_command,
    "predict": predict_command,
    "save": save_command,
}


def _run(arguments: Namespace) -> Run:
    """Return the files, with the options and settings that were given laid over those of a saved run."""
    given = {name: value for name, value in vars(arguments).items() if value is not None and name != "k"}
    options = {name: value for name, value in given.items() if name in vars(ReadOptions())}
    run = run_of(arguments.data, arguments.test, size=arguments.size, noise=arguments.noise, **options)
    settings = {name: value for name, value in given.items() if name in DECLARED}
    if (k := getattr(arguments, "k", None)) is not None:
        settings["k"] = k[-1] if isinstance(k, range) else k
    return replace(run, settings=replace(run.settings, **settings))


def _load(arguments: Namespace) -> tuple[Dataset, Settings]:
    run = _run(arguments)
    data = open_run(run)
    data.require_settled_label()
    return with_split_plan(data, run.settings), run.settings


def _questions(data: Dataset) -> list[dict[str, str | None]]:
    return [{"kind": asked.kind, "column": asked.column, "text": str(asked)} for asked in data.origin.questions]


def _tuned(arguments: Namespace, data: Dataset, settings: Settings) -> Settings:
    if not arguments.tune:
        return settings
    if clashes := [f"--{name}" for name in (*TUNED, "cv") if getattr(arguments, name, None) is not None]:
        raise KNNLabError(f"--tune makes that choice itself, so leave out {' and '.join(clashes)}.")
    with _progress("Tuning") as progress:
        tuning = tune(data, settings, arguments.score, progress)
    print(tuning, f"Tuned: {shlex.join(as_options(tuning.settings.changed()))}", sep="\n", file=sys.stderr)
    return tuning.settings


def _output(arguments: Namespace, written_as: str) -> Output:
    suffix = Path(arguments.output).suffix.lower()
    if suffix in _OTHER_FORMATS and suffix not in written_as.split():
        raise KNNLabError(f"The output is written as {written_as}, not as {quoted(arguments.output, 200)}.")
    return Output(arguments.output, (arguments.data, arguments.test, getattr(arguments, "new", None)))


def _beside(output: Output) -> TextIO:
    """Return the stream for a message, which must not mix with a file that goes to standard output."""
    return sys.stderr if output.name == STANDARD_OUTPUT else sys.stdout


def _tell(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)


@contextmanager
def _progress(doing: str) -> Iterator[Progress]:
    """Show a progress bar, if there is a terminal to show it on."""
    if not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm  # only a terminal needs it

    with tqdm(
        total=1, desc=doing, delay=_QUIET_SECONDS, leave=False, bar_format="{desc} {percentage:3.0f}% {bar} {remaining}"
    ) as bar:

        def show(done: float) -> None:
            bar.update(done - bar.n)

        yield show
