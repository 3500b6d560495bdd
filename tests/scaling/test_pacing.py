import asyncio
import time

from pytest_chp.runner.pacing import Pacer


def test_a_reply_is_not_kept_waiting_behind_every_check():
    order = []

    async def check(pacer, reply):
        await pacer.give_way()
        time.sleep(0.005)
        order.append("check")
        reply.set()

    async def call(reply):
        await reply.wait()
        for _ in range(3):
            await asyncio.sleep(0)
        order.append("next call")

    async def main():
        pacer, reply = Pacer(), asyncio.Event()
        await asyncio.gather(call(reply), *(check(pacer, reply) for _ in range(5)))

    asyncio.run(main())
    assert order == ["check", "next call", *["check"] * 4]
