from contextlib import closing

from pytest_chp.config.load import load_project
from pytest_chp.store.opening import open_store


def clean_trace(outcome):
    """Of the only task of the only run."""
    with closing(open_store(load_project(outcome.folder))) as store:
        (run,) = store.runs()
        (task,) = store.load(run.info.id).gate.tasks
    return task.clean
