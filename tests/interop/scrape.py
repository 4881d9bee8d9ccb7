"""Reads /metrics with Prometheus's own parser, and prints each sample under its name and label values."""

import json
import os

import httpx
from prometheus_client.parser import text_string_to_metric_families

response = httpx.get(
    f"{os.environ['TASKYARD_URL']}/metrics",
    headers={"Authorization": f"Bearer {os.environ['TASKYARD_API_KEY']}"},
).raise_for_status()
samples = [sample for family in text_string_to_metric_families(response.text) for sample in family.samples]
print(json.dumps({" ".join([it.name, *it.labels.values()]): float(it.value) for it in samples}))
