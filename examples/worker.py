"""A worker on the official Python SDK. It takes tasks until none is ready.

pip install mcp
TASKYARD_URL='http://127.0.0.1:8374/mcp/worker?project=demo' TASKYARD_API_KEY=… python worker.py
"""

import asyncio
import json
import os
from typing import Any

import httpx
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client
from mcp.types import TextContent


async def work(brief: dict[str, Any]) -> str:
    """Your agent goes here. What it returns reaches the tasks that depend on this one."""
    if "instructions" not in brief["task"]:
        raise ValueError("The task has no instructions.")
    return f"{len(brief['task']['instructions'].split())} words"


async def call(session: ClientSession, tool: str, **arguments: object) -> dict[str, Any] | None:
    """Gives None when the queue is empty, and raises on any other refusal."""
    reply = await session.call_tool(tool, arguments)
    if reply.isError and isinstance(reply.content[0], TextContent):
        error = json.loads(reply.content[0].text)["error"]
        if error["code"] != "NO_TASKS_AVAILABLE":
            raise RuntimeError(error["message"])
    return reply.structuredContent


async def main() -> None:
    headers = {"Authorization": f"Bearer {os.environ['TASKYARD_API_KEY']}"}
    async with (
        httpx.AsyncClient(headers=headers, timeout=60) as http,
        streamable_http_client(os.environ["TASKYARD_URL"], http_client=http) as (read, write, _),
        ClientSession(read, write) as session,
    ):
        await session.initialize()
        while brief := await call(session, "get_next_task"):
            try:
                result = await work(brief)
            except Exception as error:  # noqa: BLE001 (whatever went wrong, the queue must hear of it)
                await call(session, "fail_task", leaseId=brief["leaseId"], error=str(error))
            else:
                await call(session, "complete_task", leaseId=brief["leaseId"], result=result)
            print(f"reported on {brief['task']['ref']}")


asyncio.run(main())
