"""Hermes' real gateway, given each message as a platform's adapter would give it: a JSON object a line.

It has a process of its own, since importing the gateway fixes its home and rewrites the environment.
"""

import asyncio
import json
import sys
from itertools import count

from gateway.config import GatewayConfig, Platform
from gateway.platforms.base import MessageEvent
from gateway.run import GatewayRunner
from gateway.session import SessionSource


async def main(replies):
    runner, numbers = GatewayRunner(GatewayConfig()), count()
    while line := await asyncio.to_thread(sys.stdin.readline):
        message = json.loads(line)
        source = SessionSource(Platform.TELEGRAM, **message.pop("source"))
        reply = await runner._handle_message(
            MessageEvent(source=source, message_id=str(next(numbers)), **message)
        )
        for agent, *_ in runner._agent_cache.values():
            agent._memory_manager.flush_pending(30)
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    replies, sys.stdout = sys.stdout, sys.stderr
    asyncio.run(main(replies))
