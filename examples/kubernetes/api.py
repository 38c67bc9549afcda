"""As much of Kubernetes' API as a scheduler needs: listing, binding and evicting."""

import http.client
import json
import ssl
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

Object = dict[str, Any]

PAGE_SIZE = 500
READ_TIMEOUT_S = 30.0


@dataclass(frozen=True)
class Pod:
    namespace: str
    name: str
    uid: str

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"

    @property
    def path(self) -> str:
        return f"/api/v1/namespaces/{self.namespace}/pods/{self.name}"


class ApiError(Exception):
    """`status` is HTTP's, or 0 if there was no answer. `causes` are the reasons in its details."""

    def __init__(self, status: int, message: str, causes: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.status = status
        self.causes = causes


def error_in(status: int, body: bytes) -> ApiError:
    try:
        answer = json.loads(body)
    except ValueError:  # as from a load balancer
        return ApiError(status, f"the API server answered with status {status}")
    causes = tuple(cause.get("reason") for cause in answer.get("details", {}).get("causes", []))
    return ApiError(status, answer.get("message", f"status {status}"), causes)


class Api:
    """It talks to the server that it is given: it reads no kubeconfig, and follows no redirect."""

    def __init__(self, url: str, token_file: Path, ca_file: Path) -> None:
        context = ssl.create_default_context(cafile=ca_file)
        self._connection = http.client.HTTPSConnection(urlsplit(url).netloc, context=context)
        self._token_file = token_file

    def list(self, path: str) -> Iterator[Object]:
        """Pages with no `resourceVersion` are never older than the request for the first."""
        query: Object = {"limit": PAGE_SIZE}
        while True:
            page = self._request("GET", f"{path}?{urlencode(query)}")
            stamp = {"apiVersion": page["apiVersion"], "kind": page["kind"].removesuffix("List")}
            yield from (item | stamp for item in page["items"])
            query["continue"] = page["metadata"].get("continue")
            if not query["continue"]:
                return

    def get(self, pod: Pod) -> Object | None:
        """None if the pod has gone, even if another has taken its name."""
        try:
            found = self._request("GET", pod.path)
        except ApiError as error:
            if error.status == http.HTTPStatus.NOT_FOUND:
                return None
            raise
        return found if found["metadata"]["uid"] == pod.uid else None

    def bind(self, pod: Pod, node: str, dry_run: bool, timeout_s: float) -> None:
        binding = {
            "apiVersion": "v1",
            "kind": "Binding",
            "metadata": {"name": pod.name, "uid": pod.uid},  # the UID is a precondition
            "target": {"kind": "Node", "name": node},
        }
        self._change(f"{pod.path}/binding", binding, dry_run, timeout_s)

    def evict(self, pod: Pod, dry_run: bool, timeout_s: float) -> None:
        """Unlike a deletion, an eviction respects disruption budgets."""
        eviction = {
            "apiVersion": "policy/v1",
            "kind": "Eviction",
            "metadata": {"name": pod.name},
            "deleteOptions": {"preconditions": {"uid": pod.uid}},
        }
        self._change(f"{pod.path}/eviction", eviction, dry_run, timeout_s)

    def _change(self, path: str, body: Object, dry_run: bool, timeout_s: float) -> None:
        query = {"timeout": f"{timeout_s:.3f}s"}  # so that the server gives up when we do
        if dry_run:
            query["dryRun"] = "All"
        self._request("POST", f"{path}?{urlencode(query)}", json.dumps(body), timeout_s)

    def _request(
        self, method: str, path: str, body: str | None = None, timeout_s: float = READ_TIMEOUT_S
    ) -> Object:
        token = self._token_file.read_text().strip()  # each time, since the kubelet renews it
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self._connection.timeout = timeout_s
        if self._connection.sock:
            self._connection.sock.settimeout(timeout_s)
        try:
            self._connection.request(method, path, body, headers)
            response = self._connection.getresponse()
            content = response.read()
        except (OSError, http.client.HTTPException) as error:
            self._connection.close()  # the next request opens it again
            raise ApiError(0, f"no answer from the API server: {error}") from error
        if response.status >= http.HTTPStatus.MULTIPLE_CHOICES:
            raise error_in(response.status, content)
        answer: Object = json.loads(content)
        return answer
