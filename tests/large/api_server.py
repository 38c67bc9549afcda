"""A real Kubernetes API server on loopback. It has no kubelet and no controller."""

import json
import secrets
import subprocess

from downloads import conda_programs
from processes import ENVIRONMENT, PATIENCE_S, free_port, until

PACKAGES = ("kubernetes-server=1.34.3", "kubernetes-client=1.34.3", "etcd=3.4.16")

# Group, version, kinds of the whole cluster, and kinds of a namespace.
CUSTOM_KINDS = [
    (
        "kueue.x-k8s.io",
        "v1beta2",
        ["ResourceFlavor", "Cohort", "ClusterQueue", "WorkloadPriorityClass"],
        ["LocalQueue", "Workload"],
    ),
    ("scheduling.volcano.sh", "v1beta1", ["Queue"], ["PodGroup"]),
    ("scheduling.run.ai", "v2", ["Queue"], []),
    ("scheduling.run.ai", "v2alpha2", [], ["PodGroup"]),
    ("scheduling.godel.kubewharf.io", "v1alpha1", [], ["PodGroup"]),
    ("quota.codeflare.dev", "v1alpha1", [], ["QuotaSubtree"]),
    ("workload.codeflare.dev", "v1beta1", [], ["AppWrapper"]),
]


def definitions():
    """With no schema, so the server keeps every field and fills in no default."""
    anything = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    schema = {"openAPIV3Schema": anything}
    for group, version, global_kinds, namespaced_kinds in CUSTOM_KINDS:
        for kind in global_kinds + namespaced_kinds:
            plural = kind.lower() + ("es" if kind.endswith("s") else "s")
            yield {
                "apiVersion": "apiextensions.k8s.io/v1",
                "kind": "CustomResourceDefinition",
                "metadata": {
                    "name": f"{plural}.{group}",
                    "annotations": {"api-approved.kubernetes.io": "unapproved, for tests"},
                },
                "spec": {
                    "group": group,
                    "scope": "Cluster" if kind in global_kinds else "Namespaced",
                    "names": {"kind": kind, "plural": plural},
                    "versions": [
                        {"name": version, "served": True, "storage": True, "schema": schema}
                    ],
                },
            }


class ApiServer:
    def __init__(self, site):
        self.site = site
        self.folder = site.folder
        self.programs = conda_programs(*PACKAGES)
        self.port = free_port()
        self.url = f"https://127.0.0.1:{self.port}"
        self.ca_file = self.folder / "apiserver.crt"

        self.admin_token = secrets.token_hex()
        self.admin = self.write_kubeconfig("admin", self.admin_token)
        self.process = self.start_server(self.start_etcd(), self.admin_token)

        def is_ready():
            assert self.process.popen.poll() is None, self.process.log()
            return self.ca_file.exists() and self.try_kubectl("get", "--raw=/readyz").stdout == "ok"

        until(is_ready, "the API server is ready")

    def start(self, program, *flags):
        process = self.site.start(program, [self.programs / program, *flags])
        self.site.callback(process.kill)  # a graceful stop takes long, and keeps nothing we need
        return process

    def start_etcd(self):
        clients, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        self.start(
            "etcd",
            "--unsafe-no-fsync",
            f"--listen-client-urls={clients}",
            f"--advertise-client-urls={clients}",
            f"--listen-peer-urls={peers}",
            f"--initial-advertise-peer-urls={peers}",
            f"--initial-cluster=default={peers}",
        )
        return clients

    def start_server(self, etcd_url, admin_token):
        (self.folder / "tokens.csv").write_text(f"{admin_token},admin,1,system:masters\n")
        subprocess.run(["openssl", "genrsa", "-out", self.folder / "accounts.key"], check=True)
        return self.start(
            "kube-apiserver",
            f"--etcd-servers={etcd_url}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            f"--secure-port={self.port}",
            "--cert-dir=.",
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            "--service-account-key-file=accounts.key",
            "--service-account-signing-key-file=accounts.key",
            f"--service-account-issuer={self.url}",
            "--service-cluster-ip-range=10.0.0.0/24",
            # These two wait for controllers.
            "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
        )

    def write_kubeconfig(self, user, token):
        cluster = {"server": self.url, "certificate-authority": str(self.ca_file)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": user, "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": user}}],
            "current-context": "test",
        }
        path = self.folder / f"{user}.kubeconfig"
        path.write_text(json.dumps(config))
        return path

    def environment(self, kubeconfig):
        """In which kubectl knows this server and no other."""
        return {
            "KUBECONFIG": str(kubeconfig),
            "HOME": str(self.folder),
            "PATH": f"{self.programs}:{ENVIRONMENT['PATH']}",
        }

    def try_kubectl(self, *arguments, stdin="", kubeconfig=None):
        return subprocess.run(
            ["kubectl", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            text=True,
            timeout=2 * PATIENCE_S,
            env=self.environment(kubeconfig or self.admin),
        )

    def kubectl(self, *arguments, stdin=""):
        result = self.try_kubectl(*arguments, stdin=stdin)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def create(self, *objects):
        items = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
        self.kubectl("create", "--validate=false", "--filename=-", stdin=items)

    def list(self, kinds):
        return json.loads(self.kubectl("get", kinds, "--all-namespaces", "-o=json"))["items"]

    def set_status(self, kind, name, **status):
        patch = json.dumps({"status": status})
        self.kubectl("patch", kind, name, "--subresource=status", "--type=merge", "-p", patch)

    def remove(self, *what):
        """At once, as the kubelet does when a pod's containers have stopped."""
        self.kubectl("delete", *what, "--force", "--grace-period=0", "--wait=false")

    def define_custom_kinds(self):
        self.create(*definitions())
        self.kubectl("wait", "--for=condition=Established", "crd", "--all")

    def account_token(self, manifest, account):
        """Applies a manifest that makes a service account, and returns a token of it."""
        self.kubectl("apply", "--filename", manifest)
        return self.kubectl("create", "token", account, "--namespace=kube-system").strip()

    def bound_pods(self):
        """The node of each pod that has one, by the pod's name."""
        pods = (each for each in self.list("pods") if "nodeName" in each["spec"])
        return {each["metadata"]["name"]: each["spec"]["nodeName"] for each in pods}

    def empty(self):
        custom = [each["metadata"]["name"] for each in definitions()]
        kinds = ",".join(["pods", "nodes", "poddisruptionbudgets", *custom])
        self.remove(kinds, "--all", "--all-namespaces")
