"""Grading an answer with no judge."""

import asyncio

from pytest_chp.core.cases import Case
from pytest_chp.core.reruns import Recording
from pytest_chp.core.resampling import Noise
from pytest_chp.core.results import TaskResult
from pytest_chp.expectations.answer import answer_findings


def answered(rule, golden, trace):
    case = Case(golden, Recording(trace), None, Noise(), TaskResult("t", "g", 1), rule)
    return asyncio.run(answer_findings(case, golden, trace))
