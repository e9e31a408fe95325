"""Feeds damaged input to the parsers, in a process of its own that has a cap on memory and time.

python -m tests.fuzzing FOLDER FIRST_SEED COUNT [KIND…] prints each fault. The last input, or one
that ended the process, stays in FOLDER.
"""

import faulthandler
import io
import json
import random
import resource
import signal
import sys
import traceback
import warnings
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import cache, partial
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
from scipy import sparse

import gmm_explorer as gx
from gmm_explorer.api.request import Request
from gmm_explorer.cli import main
from gmm_explorer.engine.run.config import FitConfig
from gmm_explorer.engine.select.plan import Plan
from gmm_explorer.exports.row_tables import write_assignments
from gmm_explorer.workspace.archive import open_workspace, save_workspace
from gmm_explorer.workspace.runs import RunEntry
from gmm_explorer.workspace.workspace import Workspace
from tests import fuzzing_cells as cells
from tests import mutations as damage
from tests.support import blobs
from tests.tables.readers.test_fcs import data_set

MOST_BYTES, MOST_CPU_SECONDS, LONGEST_MESSAGE = 3_000_000_000, 10, 2000
FRAME = pd.DataFrame(blobs(24, 2, 2).round(2) + 20, columns=["x", "y z"]).assign(
    kind=["a", "b c", None] * 8, code=["007", "12"] * 12
)
CSV = FRAME.to_csv(index=False)
TEXTS = [
    CSV,
    FRAME.to_csv(sep=";", decimal=","),
    FRAME.to_csv(sep="\t", quoting=1, header=False),
    FRAME.to_string(na_rep=""),
    f"Title\n# remark\nsep=,\n\n{CSV}Total,480,,\n",
    "# x y\n" + FRAME.iloc[:, :2].to_csv(sep=" ", index=False, header=False),
    FRAME["x"].to_csv(index=False),
]
STEPS = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree", "Agree"]
DRESSED = FRAME.iloc[:, :2].assign(
    flagged=[f"{x} p" for x in FRAME["x"]],
    price=["US$3.00", "12 kr", "$ -", "(5.50)"] * 6,
    worded=STEPS * 4,
    unsure=[*STEPS[:5], "Don't know"] * 4,
    anchored=["1 - hate it", "2", "3", "4", "5 - love it", "3"] * 4,
    limited=["<0.5", "0.7", "1.9", ">9", "2.5", "3.1"] * 4,
)
LAYOUTS = [
    DRESSED.to_csv(index=False),
    DRESSED.to_csv(index=False, sep="\t"),
    f"{CSV}\nSecond table\n{DRESSED.to_csv(index=False)}\nmean,1,2\n",
    "Plate,7\nGain,50\n\nx,y z,kind,code\nppm,mm,,\n" + CSV.partition("\n")[2],
    FRAME.iloc[:, :2].set_axis(range(1990, 2014)).T.to_csv(index_label="country"),
    "value,count\n" + "".join(f"{at},{at * (20 - at)}\n" for at in range(20)),
    "id,x\n" + "".join(f"S{at},{at % 17}.5\n" for at in range(420)),
]
LAYOUT_WORDS = ["\n\n", "\n\nx,y\n", " p", " kr", "<", ">=", "Agree", ": c", "1960.0", "5 - "]
TEXT_WORDS = ["NA", "Total", "sep=;", "// ", "-999", "$", "(5)", "1 000", "1e5", "#N/A", "TRUE"]
ARFF = "% about\n@relation r\n@attribute x real\n@attribute 'y z' integer\n"
ARFF += "@attribute kind {a,'b c'}\n@attribute code string\n@data\n{0 19.5, 2 a, 3 q}\n"
ARFF += FRAME.to_csv(index=False, header=False, na_rep="?").replace("b c", "'b c'")
SPARSE_ARFF = "@relation r\n@attribute\tx real % cm\n@attribute y real\n@attribute k {a,b}\n@data\n"
SPARSE_ARFF += "".join(f"{{0 {x}, 1 {y}, 2 b}}, {{2}}\n" for x, y in FRAME.iloc[:, :2].to_numpy())
FCS_KEYWORDS = {
    "BYTEORD": ["4,3,2,1", "3,4,1,2", "2,1"],
    "DATATYPE": ["I", "D", "A"],
    "P1DATATYPE": ["I", "D"],
    "P2B": ["8", "16", "24", "64", "*"],
    "P2E": ["4,0", "4,1"],
    "P2G": ["2"],
    "P3R": ["256"],
    "P3N": ["Time", "FL1"],
    "TIMESTEP": ["0.01"],
    "TOT": ["40", "60"],
    "PAR": ["2", "4"],
    "NEXTDATA": ["1624"],
    "SPILLOVER": ["2,FL1,FL2,1,0.3,0.05,1", "2,2,3,1,1,1,1"],
}
ARFF_WORDS = ["@data", "\n@attribute ", "@attribute q numeric\n", "date", "relational", "{0 1}"]
XML_WORDS = ["<row>", "</row>", "<c ", "</c>", "<f>", "<f/>", "<v>", ' hidden="1"', "row ", "XFD"]
XML_WORDS += ['<c r="XFD1048576"><v>1</v></c>', ' r="ZZZZZZ1"', ' table:visibility="collapse"']
XML_WORDS += [f' table:number-{what}-repeated="99999999"' for what in ("rows", "columns")]
OPTIONS = {
    "--clusters": ["2", "1-3", "auto"],
    "--covariance": ["full", "diag,VEV", "all"],
    "--algorithm": ["kmeans", "viterbi", "variational", "fixed"],
    "--init": ["points", "labels"],
    "--noise": ["on"],
    "--criterion": ["bic"],
    "--seed": ["1"],
    "--tol": ["0.001"],
    "--max-iter": ["5"],
    "--columns": ['x,"y z"', "x"],
    "--label-column": ["kind"],
    "--weights-column": ["code"],
    "--transform": ["x=log", "y z=asinh:2"],
    "--missing-codes": ["-999,12", "none"],
    "--separator": [",", "tab"],
    "--encoding": ["utf-8", "utf-16", "idna", "unicode_escape", "utf-7", "punycode"],
    "--header-line": ["1"],
    "--table": ["a"],
    "--exclude-rows": ["3,7-12"],
    "--size": ["8.5x6cm", "7x5in"],
    "--epsilon": ["0.5"],
    "--concentration": ["0.5"],
}


def as_bytes(text):
    return text.encode(errors="replace")


@cache
def sample(name, folder):
    """A sound file."""
    path = folder / name
    if path.stem.endswith("cells"):
        (cells.write_workspace if path.suffix == ".gmmw" else cells.write_model)(path)
    elif path.suffix in (".xlsx", ".ods"):
        engine = "odf" if path.suffix == ".ods" else "openpyxl"
        FRAME.assign(sum="=A2+B2").to_excel(path, index=False, engine=engine)
        if path.stem.endswith("merged"):
            book = openpyxl.load_workbook(path)
            book.active.merge_cells("C2:C4")
            book.active.merge_cells("C1:D1")
            book.active.column_dimensions["D"].hidden = True
            for row in [[], ["u", "v"], *FRAME.iloc[:, :2].to_numpy().tolist()]:
                book.active.append(row)
            book.save(path)
        use_table(path)  # so that no refusal comes from the sample itself
    elif path.stem.endswith("sparse"):
        sparse.save_npz(path, sparse.csr_array(FRAME.iloc[:, :2].to_numpy()))
        use_table(path)
    elif path.suffix == ".gmmw":
        (data := folder / "sound.csv").write_text(CSV)
        source = Request(data, transform="x=log").source()
        entries = [
            RunEntry.begin(source, Plan(FitConfig(2, algorithm, "points")), 3)
            for algorithm in ("kmeans", "em")
        ]
        save_workspace(Workspace.of(entries[0]).introducing(entries[1]), path)
    else:
        gx.fit(FRAME, 2, columns=["x", "y z"], transform="x=log", noise="on").save(path)
    return path.read_bytes()


def use_table(path):
    request = Request(path, 2, init="points", max_iter=2, transpose=path.stem == "turned")
    outcome = request.fit(source := request.source())
    outcome.result()
    write_assignments(source, outcome, path.with_name("out.csv"))


def use_model(path):
    with suppress(gx.InputError):
        gx.fit(FRAME, init_file=path, max_iter=2).save(path.with_name("out.json"))
    model = gx.load(path)
    model.predict_proba(FRAME)
    model.sample(2)
    repr(model)


def use_workspace(path):
    workspace = open_workspace(path)
    for entry in workspace.study.runs:
        entry.outcome().result()
        entry.run.step()
    save_workspace(workspace, path.with_name("out.gmmw"))


def use_options(path):
    (data := path.with_name("sound.csv")).write_text(CSV)
    words = json.loads(path.read_text())
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()), suppress(SystemExit):
        main(["fit", str(data), "-k", "2", "--max-iter", "20", *words])


def damaged_part(rng, name, part):
    if name.endswith(".npy") and rng.random() < 0.9:
        np.save(file := io.BytesIO(), damage.damaged_array(rng, np.load(io.BytesIO(part))))
        return file.getvalue()
    if name.endswith(".json") and rng.random() < 0.9:
        return json.dumps(damage.damaged_value(rng, json.loads(part))).encode()
    if name.endswith((".npy", ".mat")):
        return damage.damaged_bytes(rng, part)
    return as_bytes(damage.damaged_text(rng, part.decode(), XML_WORDS if "xml" in name else ()))


def archive(rng, name, folder, favoured=""):
    def spoil(name, part):
        return damaged_part(rng, name, part)

    return name, damage.with_damaged_part(rng, sample(f"sound-{name}", folder), spoil, favoured)


def text(rng, folder):
    content = damage.damaged_text(rng, rng.choice(TEXTS), TEXT_WORDS)
    content = content.encode(rng.choice(["utf-8"] * 6 + ["utf-16", "cp1252"]), "replace")
    return "a.csv", damage.damaged_bytes(rng, content) if rng.random() < 0.1 else content


def arff(rng, folder):
    return "a.arff", as_bytes(damage.damaged_text(rng, ARFF, ARFF_WORDS))


def layout(rng, folder):
    content = damage.damaged_text(rng, rng.choice(LAYOUTS), LAYOUT_WORDS)
    return rng.choice(["a.csv", "a.csv", "turned.csv"]), as_bytes(content)


def sparse_table(rng, folder):
    if rng.random() < 0.5:
        return archive(rng, "sparse.npz", folder)
    return "a.arff", as_bytes(damage.damaged_text(rng, SPARSE_ARFF, ARFF_WORDS))


def cytometry(rng, folder):
    keywords = {"SPILLOVER": FCS_KEYWORDS["SPILLOVER"][0]}
    for key in rng.sample(list(FCS_KEYWORDS), rng.randint(1, 3)):
        value = rng.choice(FCS_KEYWORDS[key])
        spoilt = [value, value, damage.damaged_text(rng, value), rng.choice(damage.NUMBERS)]
        keywords[key] = as_bytes(rng.choice(spoilt)).decode()
    name = rng.choice(["a.fcs", "a.lmd"])
    content = data_set(**keywords) + (data_set() if name == "a.lmd" else b"")
    return name, damage.damaged_bytes(rng, content) if rng.random() < 0.2 else content


def workbook(rng, folder):
    return archive(
        rng, rng.choice(["a.xlsx", "a.ods", "merged.xlsx"]), folder, r"sheet1|content|workbook"
    )


def model(rng, folder, stem="m"):
    if (name := stem + rng.choice([".json", ".json", ".csv", ".npz"])).endswith(".npz"):
        return archive(rng, name, folder)
    return name, damaged_part(rng, name, sample(f"sound-{name}", folder))


def workspace(rng, folder, name="a.gmmw"):
    return archive(rng, name, folder, r"workspace\.json")


def options(rng, folder, known=OPTIONS, switches=()):
    words = [switch for switch in switches if rng.random() < 0.1]
    for option in rng.sample(list(known), rng.randint(1, 3)):
        value = rng.choice(known[option])
        spoilt = [value, value, damage.damaged_text(rng, value), rng.choice(damage.NUMBERS)]
        words.append(f"{option}={rng.choice(spoilt)}")
    return "words.json", json.dumps(words).encode()


KINDS = {
    "text": (text, use_table),
    "arff": (arff, use_table),
    "layout": (layout, use_table),
    "sparse": (sparse_table, use_table),
    "cytometry": (cytometry, use_table),
    "workbook": (workbook, use_table),
    "model": (model, use_model),
    "workspace": (workspace, use_workspace),
    "options": (options, use_options),
    "cells-model": (partial(model, stem="cells"), cells.use_model),
    "cells-workspace": (partial(workspace, name="cells.gmmw"), cells.use_workspace),
    "cells-options": (
        partial(options, known=cells.OPTIONS, switches=cells.SWITCHES),
        cells.use_options,
    ),
}


class OutOfTime(BaseException):
    """No Exception, which the readers would turn into a message."""


def _out_of_time(*_):
    raise OutOfTime


def fault_of(use, path):
    signal.setitimer(signal.ITIMER_PROF, MOST_CPU_SECONDS)
    try:
        with warnings.catch_warnings(action="error", category=RuntimeWarning):
            use(path)
    except gx.InputError as error:
        if len(str(error)) > LONGEST_MESSAGE:
            return f"a message of {len(str(error))} characters: {str(error)[:100]!r}"
        # A library may stumble over a damaged file, but the project's own text parsers may not.
        if error.__cause__ and path.suffix in (".csv", ".arff"):
            return described(error.__cause__)
    except (Exception, OutOfTime) as error:
        return described(error)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return None


def described(error):
    frames = traceback.extract_tb(error.__traceback__)
    last = [frame for frame in frames if "gmm_explorer" in frame.filename][-1]
    return f"{Path(last.filename).name}:{last.lineno} {repr(error)[:150]}"


def run(folder, first, count, *kinds):
    gx.fit(FRAME, 2)  # the kernels load outside the caps
    faulthandler.enable()
    signal.signal(signal.SIGPROF, _out_of_time)
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    for kind in kinds or KINDS:
        make, use = KINDS[kind]
        for seed in range(int(first), int(first) + int(count)):
            name, content = make(random.Random(seed), Path(folder))
            (path := Path(folder, name)).write_bytes(content)
            Path(folder, "last.txt").write_text(f"{kind} {seed}")
            if fault := fault_of(use, path):
                print(f"{kind} {seed}: {fault}", flush=True)


if __name__ == "__main__":
    run(*sys.argv[1:])
