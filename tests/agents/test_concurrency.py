import pytest

# Nobody passes the barrier until four runs are in flight. Each answers with the most that it saw.
AGENTS = {
    "sync": """
        import threading, time
        barrier, active = threading.Barrier(4), set()

        def decide(task, run):
            active.add(task.id)
            barrier.wait()
            time.sleep(0.02)
            seen = len(active)
            barrier.wait()
            active.remove(task.id)
            return seen
    """,
    "async": """
        import asyncio
        barrier, active = asyncio.Barrier(4), set()

        async def decide(task, run):
            active.add(task.id)
            await barrier.wait()
            await asyncio.sleep(0.02)
            seen = len(active)
            await barrier.wait()
            active.remove(task.id)
            return seen
    """,
}


def answers(project, *args):
    project.goldens(*({"id": f"t{n}", "input": f"Task {n}"} for n in range(20)))
    return [task["answer"] for task in project.run(*args).gate["tasks"]]


@pytest.mark.parametrize("kind", AGENTS)
def test_runs_overlap_up_to_the_limit(project, kind):
    project.agent(AGENTS[kind], budgets={"timeout_s": 10})
    assert answers(project, "--chp-concurrency=4") == ["4"] * 20


def test_async_runs_share_a_semaphore_and_a_connection(project):
    project.agent("""
        import asyncio, socket
        turn, streams = asyncio.Semaphore(1), []

        async def decide(task, run):
            async with turn:
                if not streams:
                    streams.extend([await asyncio.open_connection(sock=end) for end in socket.socketpair()])
                (_, writer), (reader, _) = streams
                writer.write(f"{task.id}\\n".encode())
                reply = await reader.readline()
                if task.id == "t19":
                    for _, writer in streams:
                        writer.close()
                return reply
    """)
    assert answers(project) == [f"t{n}" for n in range(20)]
