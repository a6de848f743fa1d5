"""inspect, evaluate and predict. Results go to standard output; notes and progress to standard error."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

from knn_core.analysis.overview import class_sizes, duplicates_note
from knn_core.analysis.predict import predict
from knn_core.analysis.scores import sweep
from knn_core.analysis.tuning import choose_k
from knn_core.dataset import Dataset
from knn_core.errors import KNNLabError, counted, listed, quoted
from knn_core.experiment import Experiment
from knn_core.parallel import Progress
from knn_core.settings import DECLARED, MAX_K, Settings
from knn_core.tables.load import load_table
from knn_core.tables.options import ReadOptions
from knn_core.tables.writing import write_whole

_QUIET_SECONDS = 0.5  # a quicker command shows no progress bar


def inspect_command(arguments: Namespace) -> None:
    data = _load(arguments)
    origin = data.origin
    report: dict[str, Any] = {
        "format": origin.form,
        "rows": len(data),
        "label": data.label,
        "classes": class_sizes(data),
        "numeric": [feature.name for feature in data.features if feature.categories is None],
        "categorical": [feature.name for feature in data.features if feature.categories is not None],
        "ignored": origin.ignored,
        "notes": [*origin.warnings, *origin.notes, *filter(None, [duplicates_note(data)])],
    }
    if arguments.json:
        print(json.dumps(report, indent=2))
        return
    print(f"Read as:     {origin.form}\nRows:        {len(data):,}\nLabel:       {quoted(data.label)}")
    print("Classes:    ", ", ".join(f"{quoted(name)} {count:,}" for name, count in report["classes"].items()))
    for kind in ("numeric", "categorical"):
        print(f"{kind.title() + ':':<12}", listed(report[kind], 20) or "none")
    for note in (*origin.left_out, *report["notes"]):
        print(f"Note:        {note}")


def evaluate_command(arguments: Namespace) -> None:
    data, ks = _load(arguments), arguments.k
    report: dict[str, Any] = {}
    if arguments.cv is not None:
        with _progress("Cross-validating") as progress:
            most = ks[-1] if ks and len(ks) > 1 else MAX_K
            choice = choose_k(data, _settings(arguments, 1), arguments.cv, arguments.score, most, progress)
        lines = enumerate(zip(choice.scores.tolist(), choice.errors.tolist(), strict=True), 1)
        report["cv"] = {
            "folds": arguments.cv,
            "score": arguments.score,
            "best_k": choice.best_k,
            "simplest_k": choice.simplest_k,
        }
        report["cv"]["results"] = [{"k": k, "score": score, "standard_error": error} for k, (score, error) in lines]
        ks = ks or range(choice.best_k, choice.best_k + 1)
    ks = ks or range(Settings().k, Settings().k + 1)
    experiment = Experiment(data, _settings(arguments, ks[-1]))
    with _progress("Searching") as progress:
        result = sweep(experiment, progress)
    baseline, notes = result.scores(ks[-1]).baseline, data.origin.remarks
    report |= {"label": data.label, "train_rows": len(experiment.train), "test_rows": len(experiment.test)}
    report |= {"baseline": baseline, "results": result.table(ks), "notes": notes}
    if arguments.json:
        print(json.dumps(report, indent=2))
        return

    _tell(notes)
    print(
        f"Predicting {quoted(data.label)}: {len(experiment.train):,} training rows, {len(experiment.test):,} test rows"
    )
    print(f"{'K':>4} {'correct':>8} {'total':>8} {'accuracy':>9}")
    for line in report["results"]:
        print("{k:>4} {correct:>8} {total:>8} {accuracy:>9.4f}".format(**line))
    print(f"Always guessing the commonest class scores {baseline:.4f}.")
    if arguments.cv is not None:
        print(
            f"Recommended K: {choice.best_k} (cross-validated {arguments.score} score {choice.best_score:.4f}); "
            f"the simplest within one standard error is K = {choice.simplest_k}."
        )


def predict_command(arguments: Namespace) -> None:
    output = Path(arguments.output)
    for given in filter(None, (arguments.data, arguments.new, arguments.test)):
        if output.exists() and Path(given).exists() and output.samefile(given):
            raise KNNLabError(f"{quoted(output, 200)} is one of the inputs; choose another name for the output.")
    if output.suffix.lower() in (".xlsx", ".xls") or (output.exists() and not output.is_file()):
        raise KNNLabError(f"The output must be a CSV file, not {quoted(output, 200)}.")
    data = _load(arguments)
    with _progress("Predicting") as progress:
        result = predict(data, arguments.new, _settings(arguments, arguments.k), progress)
    write_whole(output, result.csv())
    _tell([*data.origin.remarks, *(f"New file: {note}" for note in result.notes)])
    print(
        f"Trained on all {len(data):,} labelled rows. Wrote {counted(len(result.winners), 'row')} to {output}; "
        f"{int(result.far.sum()):,} far from the training data."
    )


COMMANDS = {"inspect": inspect_command, "evaluate": evaluate_command, "predict": predict_command}


def _load(arguments: Namespace) -> Dataset:
    options = {field.name: getattr(arguments, field.name) for field in fields(ReadOptions)}
    return load_table(arguments.data, arguments.test, size=arguments.size, noise=arguments.noise, **options)


def _settings(arguments: Namespace, k: int) -> Settings:
    return Settings(k, **{name: getattr(arguments, name) for name in DECLARED if name != "k"})


def _tell(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)


@contextmanager
def _progress(doing: str) -> Iterator[Progress]:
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
