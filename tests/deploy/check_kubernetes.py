"""The rendered manifests, applied to a kube-apiserver of our own. With no kubelet, no container starts."""

import secrets
import ssl
from contextlib import ExitStack

import httpx
import pytest
import redis
import trustme
import yaml

from tests.deploy.containers import expand, pod_variables
from tests.deploy.tools import ROOT, CommandError, daemon, run
from tests.processes import free_port

VARIANTS = ["base", "gpu", "prometheus-operator"]


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    etcd, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    port, token, authority = free_port(), secrets.token_hex(), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
    (folder / "kubeconfig").touch()

    def kubectl(*arguments, manifests=()):
        # An empty kubeconfig, so that no cluster of the user's can be reached.
        connection = ["--kubeconfig=kubeconfig", "--cache-dir=cache", "--certificate-authority=ca.pem"]
        connection += [f"--server=https://127.0.0.1:{port}", f"--token={token}", "--warnings-as-errors"]
        return run("kubectl", *connection, *arguments, cwd=folder, input=yaml.safe_dump_all(manifests))

    start_etcd = [
        *("etcd", "--data-dir=etcd", f"--listen-client-urls={etcd}", f"--advertise-client-urls={etcd}"),
        f"--listen-peer-urls={peer}",
    ]
    start_api = [
        *("kube-apiserver", f"--etcd-servers={etcd}", "--bind-address=127.0.0.1", f"--secure-port={port}"),
        *("--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--token-auth-file=tokens.csv"),
        *("--tls-cert-file=server.pem", "--tls-private-key-file=server.pem", "--authorization-mode=RBAC"),
        *("--service-account-key-file=server.pem", "--service-account-signing-key-file=server.pem"),
        *("--service-account-issuer=https://127.0.0.1", "--service-cluster-ip-range=10.96.0.0/24"),
        # No controller runs that would make each namespace's default account.
        "--disable-admission-plugins=ServiceAccount",
    ]
    with ExitStack() as stack:
        client = stack.enter_context(
            httpx.Client(verify=ssl.create_default_context(cafile=folder / "ca.pem"))
        )
        ready = f"https://127.0.0.1:{port}/readyz"
        stack.enter_context(daemon(*start_etcd, cwd=folder, log=folder / "etcd.log", ready=f"{etcd}/health"))
        stack.enter_context(
            daemon(*start_api, cwd=folder, log=folder / "api.log", ready=ready, client=client)
        )
        kubectl("apply", "-f-", manifests=[stand_in("ServiceMonitor"), stand_in("PrometheusRule")])
        kubectl("wait", "--for=condition=Established", "crd", "--all")
        kubectl("apply", "-f", ROOT / "k8s/base/namespace.yaml")
        yield kubectl


def stand_in(kind):
    """The operator's own definitions are not packaged, so its two kinds are taken with any fields."""
    plural, group = f"{kind.lower()}s", "monitoring.coreos.com"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }


def render(variant):
    """Kind -> the manifests of that kind."""
    manifests = {}
    for manifest in yaml.safe_load_all(run("kustomize", "build", f"k8s/{variant}")):
        manifests.setdefault(manifest["kind"], []).append(manifest)
    return manifests


def pods(manifests):
    """The pods that the controllers would create, the service's and then Redis's."""
    for workload in manifests["Deployment"] + manifests["StatefulSet"]:
        template = workload["spec"]["template"]
        for claim in workload["spec"].get("volumeClaimTemplates", []):
            name = claim["metadata"]["name"]
            volume = {"name": name, "persistentVolumeClaim": {"claimName": name}}
            template["spec"].setdefault("volumes", []).append(volume)
        metadata = {**workload["metadata"], **template["metadata"]}
        yield {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"]}


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_manifests_apply_and_their_pods_are_admitted(kubectl, variant):
    manifests = render(variant)
    everything = [manifest for of_a_kind in manifests.values() for manifest in of_a_kind]
    applied = kubectl("apply", "--validate=strict", "-oname", "-f-", manifests=everything)
    assert len(applied.split()) == len(everything)
    admitted = kubectl("create", "--dry-run=server", "-oname", "-f-", manifests=list(pods(manifests)))
    assert admitted.split() == ["pod/concierge", "pod/redis"]


def test_restricted_pod_security_is_enforced(kubectl):
    pod, _ = pods(render("base"))
    del pod["spec"]["securityContext"]["runAsNonRoot"]
    with pytest.raises(CommandError, match='violates PodSecurity "restricted'):
        kubectl("create", "--dry-run=server", "-f-", manifests=[pod])


def test_every_selector_finds_a_pod():
    manifests = render("prometheus-operator")
    selectors = [service["spec"]["selector"] for service in manifests["Service"]]
    selectors += [policy["spec"]["podSelector"]["matchLabels"] for policy in manifests["NetworkPolicy"]]
    selectors += [budget["spec"]["selector"]["matchLabels"] for budget in manifests["PodDisruptionBudget"]]
    labels = [pod["metadata"]["labels"] for pod in pods(manifests)]
    assert [selector for selector in selectors if selector not in labels] == []

    (monitor,), (service, _) = manifests["ServiceMonitor"], manifests["Service"]
    assert monitor["spec"]["selector"]["matchLabels"] == service["metadata"]["labels"]
    assert monitor["spec"]["endpoints"][0]["port"] == service["spec"]["ports"][0]["name"]


def test_the_gpu_overlay_asks_for_a_gpu_and_the_cuda_image():
    pod, _ = pods(render("gpu"))
    (container,) = pod["spec"]["containers"]
    assert container["image"].endswith("-cuda")
    assert container["resources"]["limits"]["nvidia.com/gpu"] == 1


def test_the_operator_gets_the_rules_that_are_tested():
    (rules,) = render("prometheus-operator")["PrometheusRule"]
    assert rules["spec"] == yaml.safe_load((ROOT / "monitoring/alerts.yml").read_text())


def test_the_containers_settings_make_a_working_service(start_redis, start_server):
    secret = {"api-keys": f"shop:{secrets.token_hex()}", "redis-password": secrets.token_hex()}
    service, store = (pod["spec"]["containers"][0] for pod in pods(render("base")))

    port = start_redis(*(expand(option, pod_variables(store, secret)) for option in store["args"][1:])).port
    env = pod_variables(service, secret)
    env["CONCIERGE_STORE"] = env["CONCIERGE_STORE"].replace("@redis:6379", f"@127.0.0.1:{port}")
    with redis.from_url(env["CONCIERGE_STORE"]) as client:
        config = client.config_get("*")
    assert (config["appendfsync"], config["maxmemory-policy"]) == ("always", "noeviction")

    with httpx.Client(base_url=start_server(env=env).url) as client:
        for probe in "startupProbe", "livenessProbe", "readinessProbe":
            assert client.get(service[probe]["httpGet"]["path"]).status_code == 200
        assert client.post("/dialog/a/turn", json={"text": "hello"}).status_code == 401
        client.headers["Authorization"] = f"Bearer {secret['api-keys'].removeprefix('shop:')}"
        assert client.post("/dialog/a/turn", json={"text": "hello"}).status_code == 200
