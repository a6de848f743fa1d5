import csv
import functools
import json
import os
import signal
import subprocess
import sys

import pytest

from knn_core import Settings, choose_k, evaluate, load_table, predict, tune
from knn_core.cli import commands, main
from tests.support.servers import ROOT
from tests.support.traps import subjects


def test_inspect(cli):
    report = cli("inspect", "penguins")
    assert (report["rows"], report["label"], report["ignored"]) == (344, "species", {})
    assert report["classes"] == {"Adelie": 152, "Chinstrap": 68, "Gentoo": 124}
    assert (len(report["numeric"]), report["categorical"]) == (5, ["island", "sex"])
    assert "19 missing cells" in report["notes"][0]


def test_evaluate_passes_on_every_option(cli):
    words = (
        "--k 3-6 --train-share 0.6 --seed 4 --scale minmax --metric minkowski --p 3 --weights squared --ties nearest "
        "--balance"
    )
    report = cli("evaluate", "wine", "--features", "ash, hue", *words.split())
    data = load_table("wine", features=["ash", "hue"])
    expected = [
        evaluate(data, Settings(k, 0.6, 4, "minmax", "minkowski", 3, "squared", "nearest", True)) for k in range(3, 7)
    ]
    assert (report["train_rows"], report["test_rows"]) == (106, 72)
    assert report["results"] == [
        {
            "k": k,
            "correct": s.correct,
            "total": 72,
            "accuracy": s.accuracy,
            "balanced_accuracy": pytest.approx(s.balanced_accuracy),
            "recall": dict(zip(s.classes, s.recall, strict=True)),
        }
        for k, s in enumerate(expected, 3)
    ]


@pytest.mark.parametrize("folds", [5, "loo"])
def test_cv_recommends(cli, folds):
    report, choice = cli("evaluate", "wine", "--cv", folds), choose_k(load_table("wine"), folds=folds)
    assert (report["cv"]["best_k"], report["cv"]["simplest_k"]) == (choice.best_k, choice.simplest_k)
    assert report["results"][0]["k"] == choice.best_k


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("evaluate nothing.csv", "no file"),
        ("evaluate .", "is a folder"),
        ("evaluate iris --k 500", "only 105 training rows"),
        ("evaluate iris --k 9-2", "range"),
        ("evaluate iris --metric taxi", "invalid choice"),
        ("evaluate iris --train-share nan", "between 0 and 1"),
        ("evaluate iris --cv 1", "folds"),
        ("evaluate iris --label species --features species", "label"),
        ("evaluate moons --noise -1", "noise"),
        ("inspect data/iris.csv --encoding nope", "no encoding"),
        ("predict iris wine -o out.csv", "lacks the feature"),
        ("predict iris iris -o nowhere/out.csv", "cannot be written"),
    ],
)
def test_bad_input_exits_2_with_one_line(capsys, words, cause):
    assert main(words.split()) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err


def test_no_command_overwrites_its_test_file_or_misnames_its_output(tmp_path, capsys):
    (test := tmp_path / "test.csv").write_text("5.1,3.5,1.4,0.2,setosa\n")
    for command in (["similar", "iris"], ["save", "iris"], ["predict", "iris", "iris"]):
        for output, cause in ((test, "one of the inputs"), (tmp_path / "0.png", "is written as")):
            assert main([*command, "--test", str(test), "-o", str(output)]) == 2
            assert cause in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [test]


def test_predict_never_overwrites_an_input_or_leaves_half_a_file(tmp_path, monkeypatch):
    new, alias, out = (tmp_path / name for name in ("new.csv", "alias.csv", "out.csv"))
    new.write_text("5.1,3.5,1.4,0.2\n")
    alias.symlink_to(new)
    assert main(["predict", "iris", str(new), "-o", str(alias)]) == 2
    assert main(["predict", "iris", str(new), "-o", str(out)]) == 0
    written = out.read_text(encoding="utf-8")
    assert written.splitlines()[1] == "5.1,3.5,1.4,0.2,setosa,1,0,0,no"

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "replace", full_disk)
    assert main(["predict", "iris", "iris", "-o", str(out)]) == 2
    assert (out.read_text(encoding="utf-8"), len(list(tmp_path.iterdir()))) == (written, 3)


def test_a_terminal_gets_progress(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(commands, "_QUIET_SECONDS", 0)
    assert main(["evaluate", "digits", "--cv", "5"]) == 0
    assert "Cross-validating" in capsys.readouterr().err


def test_the_split_is_named_and_can_be_chosen(cli, tmp_path, capsys):
    path = tmp_path / "people.csv"
    path.write_bytes(subjects(0, "stem"))
    honest, plain = cli("evaluate", path), cli("evaluate", path, "--split", "random")
    assert (honest["split"], plain["split"], plain["results"][0]["accuracy"]) == (
        "group",
        "random",
        pytest.approx(1, abs=0.1),
    )
    assert cli("evaluate", path, "--test", path)["split"] == "file"
    assert cli("inspect", path)["ignored"] == {"tag": "it decides the split"}
    assert main(["evaluate", str(path)]) == 0
    assert "Tested on 9 groups that the model has never seen" in capsys.readouterr().out


def test_a_cutoff_reaches_scores_and_predictions(cli, tmp_path):
    plain, eager = (
        cli("evaluate", "breast_cancer", *words)["results"][0] for words in ([], ["--cutoff", "MALIGNANT=20%"])
    )
    assert eager["recall"]["malignant"] > plain["recall"]["malignant"]
    assert (
        main(["predict", "breast_cancer", "breast_cancer", "-o", str(tmp_path / "o.csv"), "--cutoff", "malignant=0.2"])
        == 0
    )
    rows = list(csv.DictReader((tmp_path / "o.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert all((row["predicted diagnosis"] == "malignant") == (float(row["share malignant"]) >= 0.2) for row in rows)


def knn_lab(*words, **options):
    return subprocess.Popen(
        [sys.executable, "-m", "knn_core", *map(str, words)], cwd=ROOT, stderr=subprocess.PIPE, **options
    )


def test_the_output_path_is_checked_before_the_work(capsys, tmp_path):
    for output in (tmp_path / "nowhere" / "out.csv", tmp_path):
        assert main(["predict", "no such table", "iris", "-o", str(output)]) == 2
        assert "cannot be written" in capsys.readouterr().err


def test_an_existing_output_keeps_its_permissions_and_its_link(tmp_path):
    target, link = tmp_path / "kept.csv", tmp_path / "link.csv"
    target.touch(0o600)
    link.symlink_to(target)
    assert main(["predict", "iris", "iris", "-o", str(link)]) == 0
    assert (link.is_symlink(), target.stat().st_mode & 0o777, target.read_bytes()) == (
        True,
        0o600,
        predict("iris", "iris").csv(),
    )


def test_standard_output_a_closed_pipe_a_full_disk_and_ctrl_c():
    assert (
        knn_lab("predict", "iris", "iris", "-o", "-", stdout=subprocess.PIPE).communicate()[0]
        == predict("iris", "iris").csv()
    )
    with knn_lab("predict", "digits", "digits", "-o", "-", stdout=subprocess.PIPE) as closed:
        closed.stdout.close()
        assert (closed.stderr.read(), closed.wait()) == (b"", 0)
    with open("/dev/full", "wb") as full:
        for words in (["evaluate", "iris"], ["predict", "iris", "iris", "-o", "/dev/full"]):
            process = knn_lab(*words, stdout=full)
            assert (process.communicate()[1].endswith(b"No space left on device.\n"), process.returncode) == (True, 2)
    heed = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job would ignore Ctrl-C
    process = knn_lab("evaluate", "/dev/stdin", stdin=subprocess.PIPE, preexec_fn=heed)
    process.stdin.write(b"1,a\n" * 100_000)  # returns once the command is reading
    process.send_signal(signal.SIGINT)
    assert (process.communicate()[1], process.returncode) == (b"", 130)


@pytest.mark.parametrize(
    ("host", "given", "limits"),
    [
        ("127.0.0.1", None, "local"),
        ("LocalHost", None, "local"),
        ("::1", None, "local"),
        ("0.0.0.0", None, "hosted"),
        ("lab.example", None, "hosted"),
        ("0.0.0.0", "local", "local"),
    ],
)
def test_serving_a_network_uses_the_hosted_limits(monkeypatch, host, given, limits):
    started = []
    monkeypatch.setattr("os.execve", lambda *_: None)
    monkeypatch.setattr("subprocess.call", lambda _, env: started.append(env["KNN_LAB_LIMITS"]))
    monkeypatch.setenv("KNN_LAB_LIMITS", given) if given else monkeypatch.delenv("KNN_LAB_LIMITS", raising=False)
    main(["--host", host])
    assert started == [limits]


def test_tune_scores_once_with_what_python_picks(capsys, tmp_path):
    settings = tune("wine").settings
    assert main(["evaluate", "wine", "--tune", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert Settings(**report["settings"]) == settings
    assert [line["correct"] for line in report["results"]] == [evaluate("wine", settings).correct]
    assert main(["save", "wine", "--tune", "-o", str(tmp_path / "run.knnlab")]) == 0
    assert load_table(tmp_path / "run.knnlab").origin.settings == settings
    assert main(["predict", "wine", "wine", "--tune", "-o", str(tmp_path / "out.csv")]) == 0
    assert (tmp_path / "out.csv").read_bytes() == predict("wine", "wine", settings).csv()
    assert main(["evaluate", "wine", "--tune", "--k", "3"]) == 2
    assert "leave out --k" in capsys.readouterr().err


def test_piped_output_is_utf_8_whatever_the_system_prefers(tmp_path):
    (path := tmp_path / "pets.csv").write_text("x,class\n1.5,кот\n2.5,пёс\n", encoding="utf-8")
    command = [sys.executable, "-m", "knn_core", "inspect", path]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, check=True)
    assert "пёс" in done.stdout.decode()
