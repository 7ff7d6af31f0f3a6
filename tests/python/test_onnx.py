"""ONNX's checker accepts what build/lacuna exports, and ONNX Runtime predicts the same.

The data is simulated. Inputs are made from the file's metadata alone, as docs/onnx.md says.
"""

import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
import scipy.sparse
from numpy.typing import NDArray

LACUNA = Path(__file__).resolve().parents[2] / "build" / "lacuna"
ROWS = 90
Config = dict[str, Any]

# XXH64 with seed 0, and the bits of RDKit's Morgan fingerprint of radius 2.
HASHES = {"": 0xEF46DB3751D8E999, "a": 0xD24EC4F1A98C6E5B, "abc": 0x44BC2CF5AD770999}
FINGERPRINTS = {"C": [1264], "CCO": [80, 222, 294, 807, 1057, 1410]}


def lacuna(folder: Path, *arguments: str, status: int = 0) -> subprocess.CompletedProcess[str]:
    done = subprocess.run([LACUNA, *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done


CATALOG = json.loads(lacuna(Path(), "list", "--json").stdout)
# The columns for a head that cannot take real numbers. Class counts differ and interleave.
TASKS = {
    "binary": ["yes1", "yes2"],
    "multiclass": ["three1", "four", "only", "three2"],
    "ordinal": ["three1", "four", "only", "three2", "yes1"],
    "count": ["four", "three1"],
}
NUMBERS = {"type": "numeric", "columns": ["age", "dose", {"column": "raw", "standardize": False}]}
CATEGORIES = {"type": "categorical", "columns": ["site", {"column": "code", "hash": 7}]}
EVERY_GROUP = {
    "numbers": NUMBERS,
    "categories": CATEGORIES,
    "embedded": {"type": "categorical", "columns": ["arm", "device"], "embedding": 3},
    "sparse": {"type": "matrix", "file": "sparse.npz"},
    "visits": {"type": "matrix", "file": "visits.npy", "lengths": "lengths.npy"},
}


def head(kind: str, **options: Any) -> Config:
    return {"type": kind, "columns": TASKS.get(kind, ["real1", "real2"]), **options}


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    random = np.random.default_rng(0)
    age = random.normal(50, 10, ROWS)
    table = pd.DataFrame(
        {
            "age": age,
            "dose": np.where(random.random(ROWS) < 0.3, np.nan, random.normal(5, 2, ROWS)),
            "raw": np.where(random.random(ROWS) < 0.2, np.nan, random.normal(1, 1, ROWS)),
            "time": 1.7e9 + random.normal(0, 50, ROWS),
            "site": random.choice(["north", "süd", ""], ROWS),
            "code": random.choice(list(HASHES), ROWS),
            "arm": random.choice(["a", "b"], ROWS),
            "device": random.choice(["p", "q", "r"], ROWS),
            "molecule": random.choice(list(FINGERPRINTS), ROWS),
            "real1": np.exp(age / 40 + random.normal(0, 0.3, ROWS)),
            "real2": random.uniform(1, 9, ROWS),
        }
    )
    for name, classes in {"yes1": 2, "yes2": 2, "three1": 3, "three2": 3, "four": 4}.items():
        table[name] = random.integers(classes, size=ROWS)
    table["only"] = 1
    table.to_csv(tmp_path / "train.csv", index=False)
    table.loc[::7, "age"] = np.nan  # training saw no such gap, nor these categories
    table.loc[::5, ["site", "device"]] = "unseen"
    table.to_csv(tmp_path / "new.csv", index=False)

    lengths = random.integers(1, 6, ROWS)
    visits = random.normal(size=(ROWS, 5, 3)).astype(np.float32)
    np.save(tmp_path / "full.npy", visits)
    np.save(tmp_path / "dense.npy", visits[:, 0])
    visits[np.arange(5) >= lengths[:, None]] = np.nan
    np.save(tmp_path / "visits.npy", visits)
    np.save(tmp_path / "lengths.npy", lengths)
    sparse = random.normal(size=(ROWS, 20)) * (random.random((ROWS, 20)) < 0.2)
    scipy.sparse.save_npz(tmp_path / "sparse.npz", scipy.sparse.csr_matrix(sparse))
    return tmp_path


def train(folder: Path, features: Config, heads: Config, trunk: Config | None = None) -> None:
    config = {
        "data": {"table": "train.csv", "split": {"type": "none"}},
        "features": features,
        "heads": heads,
        "trunk": {"type": "mlp", **(trunk or {"hidden": [8]})},
        "optimizer": {"type": "adam", "lr": 0.02},
        "training": {"epochs": 2, "batch_size": 16},
    }
    (folder / "config.yaml").write_text(json.dumps(config))
    lacuna(folder, "train", "config.yaml", "--out", "run", "--threads", "1")


def export(folder: Path, *options: str) -> Any:
    lacuna(folder, "export", "run", "--out", "model.onnx", *options)
    onnx.checker.check_model(folder / "model.onnx", full_check=True)
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(folder / "model.onnx", settings)


def metadata(session: Any, key: str) -> Any:
    return json.loads(session.get_modelmeta().custom_metadata_map[f"lacuna.{key}"])


def position(column: Config, text: str) -> int:
    if "hash" in column:
        return int(HASHES[text] % column["hash"])
    return int(column["categories"].index(text)) + 1 if text in column["categories"] else 0


def make_input(folder: Path, entry: Config, group: Config) -> NDArray[Any]:
    table = pd.read_csv(folder / "new.csv")
    columns = entry.get("columns", [])
    if entry["type"] == "numeric":
        return np.asarray(table[[column["column"] for column in columns]])
    if entry["type"] == "categorical":
        texts = table.fillna("")
        return np.array([[position(c, text) for text in texts[c["column"]]] for c in columns]).T
    if entry["type"] == "smiles":
        molecules = table[columns[0]["column"]]
        return np.array([np.isin(np.arange(2048), FINGERPRINTS[each]) for each in molecules])
    path = folder / group["lengths" if entry["type"] == "lengths" else "file"]
    is_sparse = path.suffix == ".npz"
    return np.asarray(scipy.sparse.load_npz(path).toarray() if is_sparse else np.load(path))


def make_feeds(folder: Path, session: Any, features: Config) -> dict[str, NDArray[Any]]:
    types = {"tensor(float)": "float32", "tensor(double)": "float64", "tensor(int64)": "int64"}
    return {
        entry["name"]: make_input(folder, entry, features[entry["group"]]).astype(types[slot.type])
        for entry, slot in zip(metadata(session, "inputs"), session.get_inputs(), strict=True)
    }


def assert_agrees(folder: Path, session: Any, features: Config) -> None:
    files = [f"{name}={group['file']}" for name, group in features.items() if "file" in group]
    inputs = [files[0].split("=")[1], *files[1:]] if len(files) == len(features) else None
    inputs = inputs or ["new.csv", *files]
    inputs += [f"{name}.lengths={g['lengths']}" for name, g in features.items() if "lengths" in g]
    lacuna(folder, "predict", "run", *inputs, "--out", "expected.npy", "--threads", "1")
    expected = np.load(folder / "expected.npy")
    assert np.isfinite(expected).all()
    assert np.ptp(expected, axis=0).max() > 0.01

    feeds = make_feeds(folder, session, features)
    widths = [len(output["columns"]) for output in metadata(session, "outputs")]
    for rows in (slice(0, 1), slice(3, 4), slice(1, 8), slice(None)):
        outputs = session.run(None, {name: values[rows] for name, values in feeds.items()})
        assert [output.shape[1] for output in outputs] == widths
        np.testing.assert_allclose(np.hstack(outputs), expected[rows], rtol=0, atol=1e-4)


def check(folder: Path, features: Config, heads: Config, trunk: Config | None = None) -> Any:
    train(folder, features, heads, trunk)
    session = export(folder)
    assert_agrees(folder, session, features)
    return session


@pytest.mark.parametrize(
    "trunk",
    [
        *({"type": name} for name in CATALOG["trunks"]),
        {"hidden": [], "input_dropout": 0.2},
        {"hidden": [6, 6, 6, 4], "layer_norm": True, "residual": True, "dropout": 0.2},
        *({"hidden": [6], "activation": name} for name in ("gelu", "silu", "tanh", "sigmoid")),
        {"type": "mmoe", "experts": 1, "hidden": [4], "activation": "identity"},
        {"type": "ple", "levels": 3, "private_experts": 2, "hidden": [4, 4], "layer_norm": True},
        {"type": "sequence", "hidden": [5, 4], "bidirectional": True, "dense": [6], "dropout": 0.1},
    ],
    ids=str,
)
def test_every_trunk_on_every_kind_of_feature(folder: Path, trunk: Config) -> None:
    check(folder, EVERY_GROUP, {"first": head("binary"), "second": head("regression")}, trunk)


@pytest.mark.parametrize(
    "options",
    [
        *(head(name) for name in CATALOG["heads"]),
        *(head(name, hidden=[5, 3], activation="gelu") for name in CATALOG["heads"]),
        head("regression", transform="log10", offset=2, standardize=False),
        head("gaussian", transform="log10", offset=0.5),
        head("quantile", transform="log", quantiles=[0.2, 0.21, 0.9]),
        head("binary", columns=["yes1"], hidden=[1]),
    ],
    ids=str,
)
def test_every_head(folder: Path, options: Config) -> None:
    check(folder, {"numbers": NUMBERS}, {"tasks": options})


@pytest.mark.parametrize(("file", "width"), [("dense.npy", 3), ("sparse.npz", 20)])
def test_a_matrix_is_one_float_input(folder: Path, file: str, width: int) -> None:
    session = check(folder, {"x": {"type": "matrix", "file": file}}, {"y": head("binary")})
    inputs = [(each.name, each.type, each.shape) for each in session.get_inputs()]
    assert inputs == [("x", "tensor(float)", ["batch", width])]


def test_a_sequence_without_lengths(folder: Path) -> None:
    trunk = {"type": "sequence", "hidden": [4, 4], "bidirectional": True}
    features = {"x": {"type": "matrix", "file": "full.npy"}}
    session = check(folder, features, {"y": head("binary")}, trunk)
    assert [each.shape for each in session.get_inputs()] == [["batch", 5, 3]]


def test_fingerprints(folder: Path) -> None:
    features = {"molecule": {"type": "smiles", "column": "molecule"}}
    try:
        train(folder, features, {"y": head("binary")})
    except AssertionError as refusal:
        if "cannot read SMILES" in str(refusal):
            pytest.skip("built without RDKit")
        raise
    assert_agrees(folder, export(folder), features)


def test_outputs_are_the_heads_in_order_with_the_columns_of_predict(folder: Path) -> None:
    heads = {"zeta": head("gaussian"), "numbers": head("multiclass"), "größe": head("binary")}
    session = check(folder, {"numbers": NUMBERS}, heads)
    outputs = metadata(session, "outputs")
    assert [output["head"] for output in outputs] == list(heads)
    assert [output["name"] for output in outputs] == ["zeta", "numbers_2", "größe"]
    assert [output.name for output in session.get_outputs()] == ["zeta", "numbers_2", "größe"]
    header = lacuna(folder, "predict", "run", "new.csv").stdout.splitlines()[0]
    assert [name for output in outputs for name in output["columns"]] == header.split(",")
    assert outputs[1]["classes"]["four"] == ["0", "1", "2", "3"]


def test_columns_too_fine_for_float32(folder: Path) -> None:
    features = {"numbers": {"type": "numeric", "columns": ["dose", "time"]}}
    train(folder, features, {"y": head("regression")})
    warning = lacuna(folder, "export", "run", "--out", "model.onnx").stderr
    assert "too coarse for 'time'," in warning
    assert "--float64" in warning
    assert_agrees(folder, export(folder, "--float64"), features)


@pytest.mark.parametrize("trunk", [{"hidden": [4]}, {"hidden": []}], ids=str)
def test_a_position_outside_its_column_is_an_error(folder: Path, trunk: Config) -> None:
    train(folder, {"x": CATEGORIES}, {"y": head("binary")}, trunk)
    session = export(folder)
    session.run(None, {"x": np.array([[3, 6]])})
    for row in ([4, 0], [0, -1], [0, 7]):
        with pytest.raises(Exception, match="out of data bounds"):
            session.run(None, {"x": np.array([row])})


def test_a_wrong_call_replaces_nothing(folder: Path) -> None:
    train(folder, {"numbers": NUMBERS}, {"y": head("binary")})
    model = folder / "run" / "model.safetensors"
    before = model.read_bytes()
    (folder / "link.onnx").symlink_to(model)
    for run, out, message in [
        ("run", "link.onnx", "would replace"),
        ("run", "train.csv", "must end in .onnx"),
        ("run", "nowhere/model.onnx", "nowhere"),
        ("no_run", "model.onnx", "no_run"),
    ]:
        assert message in lacuna(folder, "export", run, "--out", out, status=2).stderr
    assert model.read_bytes() == before
    assert not (folder / "model.onnx").exists()
