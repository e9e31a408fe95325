"""Sound models, workspaces and options for a table with every kind of cell, and their uses."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import replace

import gmm_explorer as gx
from gmm_explorer.api.request import Request
from gmm_explorer.cli import main
from gmm_explorer.engine.results.bootstrap import bootstrap
from gmm_explorer.engine.run.config import FitConfig
from gmm_explorer.engine.select.plan import Plan
from gmm_explorer.workspace.archive import open_workspace, save_workspace
from gmm_explorer.workspace.hand_out import hand_out
from gmm_explorer.workspace.replies import Reply, reply_to
from gmm_explorer.workspace.runs import RunEntry
from gmm_explorer.workspace.scene import Scene
from gmm_explorer.workspace.users_runs import users_runs
from gmm_explorer.workspace.workspace import Workspace
from tests.support import every_kind_of_cell

TABLE = every_kind_of_cell(60)
CHOICES = {
    "columns": "u,v,lead,mood",
    "categories": "flag,word",
    "rating": "mood=bad,fine,good",
    "rounding": "use",
    "unrelated": "v",
    "label_column": "label",
    "hold_labels": True,
}
OPTIONS = {
    "--categories": ["auto", "all", "none", "flag,word", "u", "lead", "label"],
    "--columns": ["u,lead", "flag,word", "mood", "lead", "u,v,mood,flag"],
    "--rating": ["mood=bad,fine,good", "word=c,b,a", "flag=1,0", "label=p,q", "lead=<0.5"],
    "--rounding": ["use", "ignore"],
    "--unrelated": ["v", "none", "flag,word", "u,v,lead"],
    "--label-column": ["label", "word", "mood"],
    "--weights-column": ["flag", "lead"],
    "--transform": ["none", "lead=log", "mood=sqrt", "flag=asinh"],
    "--covariance": ["shrunk", "auto", "VEV"],
    "--algorithm": ["kmeans", "viterbi", "variational"],
    "--clusters": ["1", "3", "1-2"],
    "--init": ["labels", "heuristic", "kmeans"],
    "--noise": ["on"],
    "--likelihood-ratio": ["19"],
    "--exclude-rows": ["1-20", "2-59"],
    "--table": ["uncompensated", "2"],
}
SWITCHES = ["--hold-labels", "--hold-labels", "--transpose", "--standardize"]


def write_model(path):
    gx.fit(TABLE, 2, covariance="shrunk", transform="u=asinh", **CHOICES).save(path)
    gx.load(path).predict(TABLE)  # so that no refusal comes from the sample itself


def write_workspace(path):
    held = RunEntry.begin(
        Request(TABLE, **CHOICES).source(), Plan(FitConfig(2, init="points")), None
    )
    held = replace(held, bootstrap=(held.run.iteration, bootstrap(held.outcome(), 20)))
    found = RunEntry.begin(*_found(), None)
    workspace = Workspace.of(found).introducing(held)
    scene = replace(
        Scene.of(workspace.study, "fit", "", False),
        title="One",
        question="Why?",
        stops=(1, 2.5),
        written=True,
    )
    replies = (Reply("One", "Why?", "Because."),)
    save_workspace(replace(workspace, scenes=(scene,), student="A", replies=replies), path)
    use_workspace(path)


def _found():
    request = Request(TABLE[["u", "v", "lead"]].T.reset_index(), "auto", transpose=True)
    source = request.source()
    return source, request.plan(source)


def use_model(path):
    with suppress(gx.InputError):
        gx.fit(TABLE, init_file=path, max_iter=2).save(path.with_name("out.json"))
    model = gx.load(path)
    model.predict_proba(TABLE)
    model.sample(2)
    repr(model)


def use_workspace(path):
    workspace = open_workspace(path)
    for study in workspace.all_studies:
        for entry in study.runs:
            entry.outcome().result()
            entry.run.step()
    for scene in workspace.scenes:
        reply_to(scene, workspace.replies).strip()
        sorted(stop + 1 for stop in scene.stops)
    users_runs(workspace)
    save_workspace(workspace, path.with_name("out.gmmw"))
    save_workspace(hand_out(workspace.scenes, True), path.with_name("out.gmmw"))


def use_options(path):
    TABLE.to_csv(data := path.with_name("cells.csv"), index=False)
    words = json.loads(path.read_text())
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()), suppress(SystemExit):
        main(["fit", str(data), "-k", "2", "--max-iter", "20", *words])
