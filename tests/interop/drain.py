"""Drains the queue at an MCP URL with the official Python SDK."""

import asyncio
import json
import os
import sys

import httpx
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client


async def drain(url):
    headers = {"Authorization": f"Bearer {os.environ['TASKYARD_API_KEY']}"}
    async with (
        httpx.AsyncClient(headers=headers, timeout=60) as http,
        streamable_http_client(url, http_client=http) as (read, write, _),
        ClientSession(read, write) as session,
    ):
        await session.initialize()
        assert "get_next_task" in [tool.name for tool in (await session.list_tools()).tools]
        while not (claim := await session.call_tool("get_next_task", {})).isError:
            lease = claim.structuredContent
            arguments = {"leaseId": lease["leaseId"], "result": lease["task"]["title"]}
            report = await session.call_tool("complete_task", arguments)
            assert report.structuredContent["task"]["status"] == "completed"
        assert json.loads(claim.content[0].text)["error"]["code"] == "NO_TASKS_AVAILABLE"


asyncio.run(drain(sys.argv[1]))
