"""Checks against the OpenAPI document the successes that generated requests seldom reach."""

import os

import schemathesis
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

schema = schemathesis.openapi.from_url(f"{os.environ['TASKYARD_URL']}/api/openapi.json")
HEADERS = {"Authorization": f"Bearer {os.environ['TASKYARD_API_KEY']}"}


def call(name, /, **arguments):
    operation = schema.find_operation_by_id(name)
    path = {key: arguments.pop(key) for key in list(arguments) if f"{{{key}}}" in operation.path}
    place = "query" if operation.method.upper() in ("GET", "DELETE") else "body"
    case = operation.Case(path_parameters=path, **({place: arguments} if arguments else {}))
    checks = [status_code_conformance, response_schema_conformance]
    response = case.call_and_validate(headers=HEADERS, checks=checks)
    assert response.status_code < 300, f"{name}: {response.text}"
    return response.json()


def claim():
    return call("get_next_task", projectId="shop")["leaseId"]


for project in ("shop", "attic"):
    call("create_project", name=project)
call("set_workflow", projectId="shop", **call("get_workflow", projectId="shop"))
first = call("create_task", projectId="shop", title="First", review="agent", tags=["a"])["task"]["id"]
call("create_tasks", projectId="shop", tasks=[{"key": "second", "title": "Second"}])
second = call("list_tasks", projectId="shop", fields=["times", "settings"])["tasks"][1]["id"]
link = call("add_dependency", taskId=second, dependsOn=first)["dependency"]["id"]
call("get_dependency_graph", projectId="shop")
call("peek_next_task", projectId="shop")

lease = claim()
call("extend_task_lease", leaseId=lease, checkpoint={"step": 1})
call("list_active_agents")
call("release_task", leaseId=lease)
call("ask_question", leaseId=claim(), question="Which?", options=["This"])
call("list_questions")
call("answer_question", taskId=first, answer="This")
call("fail_task", leaseId=claim(), error="No", canRetry=False)
call("retry_task", taskId=first)
call("complete_task", leaseId=claim(), result=[1, None])
review = call("get_next_task", projectId="shop", state="review")["leaseId"]
call("verify_task", leaseId=review, criteria=[{"evidence": "Seen"}])
call("get_task", taskId=first, include="all")
call("get_project_stats", projectId="shop", days=7)

call("remove_dependency", dependencyId=link)
call("transition_task", taskId=second, transition="cancel")
call("delete_task", taskId=second)
call("restore_task", taskId=second)
call("bulk_update", projectId="shop", action="edit", taskIds=[second], set={"priority": "low"})
call("move_tasks", projectId="shop", toProjectId="attic")

call("create_actor", name="ana", type="human")
call("create_sign_in_link", name="ana")
key = call("create_key", name="ana")["key"]["id"]
call("update_key", keyId=key, role="worker")
call("revoke_key", keyId=call("rotate_key", keyId=key)["key"]["id"])
client = call("create_client", name="App", redirectUris=["http://127.0.0.1/back"])["client"]
call("delete_client", clientId=client["clientId"])

hook = call("create_webhook", url=os.environ["TASKYARD_URL"] + "/healthz", events=["task_created"])["webhook"]
call("update_webhook", id=hook["id"], active=False)
call("list_deliveries", id=hook["id"])
call("delete_webhook", id=hook["id"])
