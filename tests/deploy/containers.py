"""The environments that Compose and Kubernetes give their containers."""

import re

import yaml

from tests.deploy.tools import ROOT


def compose_variables(service: str) -> dict[str, str]:
    """As when nothing is set in the shell."""
    given = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"][service]["environment"]
    return {name: re.sub(r"\$\{\w+:-(.*?)\}", r"\1", value) for name, value in given.items()}


def expand(text: str, env: dict[str, str]) -> str:
    """Kubernetes' references, such as `$(REDIS_PASSWORD)`."""
    return re.sub(r"\$\((\w+)\)", lambda reference: env[reference[1]], text)


def pod_variables(container: dict, secret: dict[str, str]) -> dict[str, str]:
    """An optional key that the secret lacks sets nothing."""
    env = {}
    for entry in container["env"]:
        if "value" in entry:
            env[entry["name"]] = expand(entry["value"], env)
        elif (source := entry["valueFrom"]["secretKeyRef"])["key"] in secret or not source.get("optional"):
            env[entry["name"]] = secret[source["key"]]
    return env
