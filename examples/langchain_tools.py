"""Loads Taskyard's tools for a LangChain agent, then does one task by calling them as a model would.

pip install langchain-mcp-adapters
TASKYARD_URL='http://127.0.0.1:8374/mcp?project=demo' TASKYARD_API_KEY=… python langchain_tools.py
"""

import asyncio
import json
import os

from langchain_mcp_adapters.client import MultiServerMCPClient
from langchain_mcp_adapters.sessions import StreamableHttpConnection


async def main() -> None:
    taskyard = StreamableHttpConnection(
        transport="streamable_http",
        url=os.environ["TASKYARD_URL"],
        headers={"Authorization": f"Bearer {os.environ['TASKYARD_API_KEY']}"},
    )
    # With a model, hand this list to your agent.
    tools = await MultiServerMCPClient({"taskyard": taskyard}).get_tools()
    print(f"loaded {len(tools)} tools")

    by_name = {tool.name: tool for tool in tools}
    await by_name["create_task"].ainvoke({"title": "Say hello", "tags": ["langchain"]})
    claim = await by_name["get_next_task"].ainvoke({"tags": ["langchain"]})
    brief = json.loads(claim[0]["text"])
    await by_name["complete_task"].ainvoke({"leaseId": brief["leaseId"], "result": "Hello from LangChain"})
    print(f"completed {brief['task']['ref']}")


asyncio.run(main())
