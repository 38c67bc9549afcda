"""A real Prometheus finds a service's processes, and has data for all of the dashboard."""

import json
from urllib.parse import urlencode
from urllib.request import urlopen

import yaml
from busy_service import BusyService
from clusters import GPU
from processes import PATIENCE_S, Site, free_port, until
from scrapes import DEPLOY, dashboard_queries, prometheus_programs


def start_prometheus(site, service):
    """Returns a function that gives a query's series."""
    job = {
        "job_name": "berth",
        "scrape_interval": "500ms",
        "http_sd_configs": [{"url": f"{service.broker.url}/targets", "refresh_interval": "1s"}],
        "static_configs": [{"targets": [f"127.0.0.1:{service.bridge.port}"]}],
    }
    configuration = site.folder / "prometheus.yml"
    configuration.write_text(
        yaml.safe_dump({"rule_files": [str(DEPLOY / "alerts.yml")], "scrape_configs": [job]})
    )
    address = f"127.0.0.1:{free_port()}"
    flags = [
        f"--config.file={configuration}",
        f"--storage.tsdb.path={site.folder / 'series'}",
        f"--web.listen-address={address}",
    ]
    server = site.start("prometheus", [prometheus_programs() / "prometheus", *flags])
    server.await_log("Server is ready")

    def ask(query):
        url = f"http://{address}/api/v1/query?{urlencode({'query': query})}"
        with urlopen(url, timeout=PATIENCE_S) as answer:
            return json.load(answer)["data"]["result"]

    return ask


def test_every_query_of_the_dashboard_has_data(tmp_path):
    queries = [
        query
        for resource, of_forest in [(GPU, False), ("cpu", True)]
        for query in dashboard_queries(
            job="berth", pool=".*", resource=resource, __rate_interval="1m"
        )
        if ("berth_forest_" in query) == of_forest
    ]
    with Site(tmp_path) as site:
        service = BusyService(site)
        ask = start_prometheus(site, service)
        until(lambda: len(ask("count_over_time(berth_ready[1m]) > 1")) == 3, "all are scraped")
        service.work()

        for query in queries:
            until(
                lambda query=query: any(each["value"][1] != "NaN" for each in ask(query)),
                f"there is a number for {query}",
            )
        roles = [each["metric"]["role"] for each in ask("berth_build_info")]
        assert sorted(roles) == ["bridge", "broker", "worker"]
