"""Loads Taskyard's tools for an AutoGen agent, then does one task by calling them as a model would.

pip install 'autogen-ext[mcp]'
TASKYARD_URL='http://127.0.0.1:8374/mcp?project=demo' TASKYARD_API_KEY=… python autogen_tools.py
"""

import asyncio
import json
import os
from typing import Any

from autogen_core import CancellationToken
from autogen_ext.tools.mcp import StreamableHttpServerParams, mcp_server_tools


async def main() -> None:
    taskyard = StreamableHttpServerParams(
        url=os.environ["TASKYARD_URL"],
        headers={"Authorization": f"Bearer {os.environ['TASKYARD_API_KEY']}"},
    )
    # With a model, hand this list to your agent.
    tools = await mcp_server_tools(taskyard)
    print(f"loaded {len(tools)} tools")

    async def call(name: str, **arguments: object) -> Any:
        tool = next(tool for tool in tools if tool.name == name)
        content = await tool.run_json(arguments, CancellationToken())
        return json.loads(content[0].text)

    await call("create_task", title="Say hello", tags=["autogen"])
    brief = await call("get_next_task", tags=["autogen"])
    await call("complete_task", leaseId=brief["leaseId"], result="Hello from AutoGen")
    print(f"completed {brief['task']['ref']}")


asyncio.run(main())
