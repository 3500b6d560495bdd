"""The cache keeps each reply as it arrives, so an interrupted run is simply run again."""

import json
import signal
import subprocess
import sys
import threading

import pytest

from tests.support.brains import faithful, refund_golden

FINISHED = 9


@pytest.mark.parametrize(("how", "status"), [(signal.SIGINT, 2), (signal.SIGKILL, -signal.SIGKILL)])
def test_finished_calls_are_not_paid_for_again(project, serve, how, status):
    server, reached, ended = serve(faithful), threading.Event(), threading.Event()

    def hold(request):
        if len(server.requests) > FINISHED:
            reached.set()
            ended.wait(60)

    server.intercept = hold
    project.config(model="m", base_url=server.url, concurrency=1)
    project.goldens(*map(refund_golden, range(27, 33)))
    command = [sys.executable, "-m", "pytest", "--chp-eval"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as gate:
        try:
            assert reached.wait(60)
            gate.send_signal(how)
            assert gate.wait(60) == status
        finally:
            gate.kill()
            ended.set()
    paid = {json.dumps(request.body) for request in server.requests[:FINISHED]}
    assert project.run().status == 0
    later = {json.dumps(request.body) for request in server.requests[FINISHED + 1 :]}
    assert later
    assert paid.isdisjoint(later)
