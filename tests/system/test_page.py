"""The web page, in headless Chromium."""

import json
import re
from contextlib import closing

import pytest
from browser import Browser
from clusters import Job, manifests, snapshot
from credentials import TOKENS, WRONG_TOKEN, write_tokens
from large_pool import NODES, large_snapshot
from pod_clusters import gang, kai_snapshot
from processes import Site, berth, until
from program import ROOT
from rest import start_http_broker
from selenium.webdriver import Keys
from shared_clusters import Node, Work, declaration, declare, state

HOSTILE = """<img src=x onerror="window.harmed=1"></script>'&q=%41#""" + "W" * 150
STORY = [ROOT / "examples/story" / name for name in ["queues.yaml", "3-reclaim.yaml"]]


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    with closing(Browser(tmp_path_factory.mktemp("chromium"))) as browser:
        yield browser


@pytest.fixture
def browser(chromium):
    yield chromium
    complaints = chromium.complaints()
    chromium.open("nowhere")  # which is quicker than loading the page anew
    chromium.resize(1400, 900)
    assert complaints == []


@pytest.fixture(scope="module")
def shared_site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("page")) as site:
        site.start_redis()
        site.rest = start_http_broker(site)
        site.start_worker()
        site.berth("publish", "--pool=story", "--wait", *STORY)
        yield site


@pytest.fixture
def page(shared_site, browser):
    browser.url = shared_site.rest.url
    return browser


def by(heading, rows):
    return {row[heading]: row for row in rows}


def fits_its_window(page):
    return page.run("""return [document.documentElement, ...document.querySelectorAll(".card")]
        .every((each) => each.scrollWidth <= each.clientWidth)""")


def test_the_overview_has_pools_and_replicas_with_their_health(page):
    page.open("overview")
    page.see("14 of 16 nvidia.com/gpu")
    story = by("Pool", page.rows("Pools"))["story"]
    assert [story[each] for each in ["Health", "Profile", "Running", "Pending"]] == [
        "Healthy",
        "kueue",
        "3",
        "1",
    ]
    assert [row["Replica"].split("-")[0] for row in page.rows("Replicas")] == ["broker", "worker"]


def test_the_tree_has_what_is_used_borrowed_and_lent(page):
    page.open("queues", pool="story")
    rows = page.rows("Quota tree")
    assert [
        [row[each] for each in ["Queue", "Used", "Quota", "Borrowed", "Lent"]] for row in rows
    ] == [
        ["lab", "14", "16", "0", "0"],
        ["research", "12", "8", "4", "0"],
        ["serving", "2", "8", "0", "4"],
    ]


@pytest.mark.parametrize(
    ("system", "queue", "figures"),
    [
        ("kai", "research", {"Used": "2", "Quota": "1", "Borrowed": "1", "Fair share": "1"}),
        ("volcano", "default", {"Used": "0", "Pending": "3"}),
        ("mcad", "research", {"Used": "0"}),
    ],
)
def test_the_tree_has_the_queues_of_other_systems(shared_site, page, system, queue, figures):
    shared_site.berth("publish", "--pool", system, "--wait", ROOT / "examples" / system)
    page.open("queues", pool=system)
    [row] = [row for row in page.rows("Quota tree") if row["Queue"].startswith(queue)]
    assert {heading: row[heading] for heading in figures} == figures


def test_shared_quota_is_shown_by_pool(page, client):
    queues = declare(client, Node("common", 8))
    client.decide(state(queues, Work("a", "common", 2, running=True)), "east")
    client.decide(state(queues, Work("b", "common", 5, running=True)), "west")
    page.open("queues", pool="east")
    [row] = page.rows("Shared quota")
    assert (row["Used"], row["By pool"]) == ("7", "west (5), east (2)")


def test_the_heat_map_shows_each_gpu_and_is_walked_with_keys(page, client, pool):
    client.decide(kai_snapshot(gang("whole", 2, "n1"), gang("share", 0.25, "n2")), pool)
    page.open("nodes", pool=pool)
    page.click(".node")
    parts = """return [...document.querySelectorAll(".heat .gpus i")]
        .map((gpu) => parseInt(gpu.style.getPropertyValue("--part")))"""
    assert page.run(parts) == [100, 100, 0, 0, 25, 0, 0, 0]
    page.see("ml/whole", "aside")

    page.press(Keys.ARROW_RIGHT)
    page.see("25% of GPU 0", "aside")
    page.driver.refresh()
    page.click("aside a", "ml/share")
    page.see("Running", ".verdict-card")


def test_decisions_arrive_while_a_search_is_typed(page, client, pool):
    client.decide(snapshot(Job("first", 1), Job("second", 9)), pool)
    page.open("decisions", pool=pool)
    page.see("ml/second")
    page.press("/")
    page.press("thir")
    page.see("Nothing matches")

    client.decide(snapshot(Job("third", 1), Job("fourth", 9)), pool)
    page.see("ml/third")
    page.press("d")
    assert page.texts("td.lead") == ["ml/third"]
    assert page.driver.current_url.endswith("q=third")


def test_a_paused_list_stands_still(page, client, pool):
    client.decide(snapshot(Job("first", 1)), pool)
    page.open("decisions", pool=pool, kind="admit")
    page.see("ml/first")
    page.click("button", "Pause")
    client.decide(snapshot(Job("second", 1)), pool)
    page.see("1 new")
    assert page.texts("td.lead") == ["ml/first"]
    page.click("button", "Resume")
    assert page.texts("td.lead") == ["ml/second", "ml/first"]


def test_preemptor_and_victim_lead_to_each_other(shared_site, page, pool):
    shared_site.berth("publish", "--pool", pool, "--shadow", "--wait", *STORY)
    page.open("why", pool=pool)
    page.click("td.lead a", "serving/launch")
    assert page.rows("Victims")[0]["Rule"] == "InCohortReclamation"
    page.click(".verdict-card a", "research/sweep")
    page.see("Its owner is told")
    page.see("Evict", ".timeline")
    page.click(".verdict-card a", "serving/launch")
    page.see("It preempts")


def test_a_workload_that_has_gone_keeps_its_story(page, client, pool):
    waited = client.decide(snapshot(Job("a", 4), Job("hog", 6, running=True)), pool, shadow=True)
    client.decide(snapshot(Job("a", 4)), pool, shadow=True)
    client.decide(snapshot(), pool, shadow=True)

    page.open("why", pool=pool)
    page.see("Nothing is pending")
    page.press("/")
    page.press("a", Keys.ENTER)
    page.see("no longer in the pool")
    assert page.texts(".timeline .badge") == ["Admit", "Wait"]

    page.click(".timeline li:last-child a")
    page.see(f"Entry {waited.sequence},")
    [quota] = page.rows("Quota")
    assert (quota["Needs"], quota["Free"]) == ("4", "2")
    page.click("a", "research")
    assert page.rows("Quota tree")[0]["Used"] == "6"
    page.click("a", "Back to now")
    until(lambda: page.rows("Quota tree")[0]["Used"] == "0", "the queue is idle")


def test_another_pool_and_another_time_can_be_picked(page, client, pool):
    client.decide(snapshot(Job("a", 5, running=True)), pool)
    page.open("queues", pool="story")
    page.click("option", pool)
    until(lambda: page.rows("Quota tree")[0]["Used"] == "5", "the other pool is shown")

    page.click("button", "Go back in time")
    field = page.find("input[type=datetime-local]")
    until(lambda: field.get_property("value"), "it has the entry's time")
    field.send_keys(Keys.TAB, Keys.TAB, Keys.ARROW_DOWN)  # the year before
    page.see("no longer kept")
    assert "at=" in page.driver.current_url


def test_trends_plot_the_past(page, client, pool):
    queues = declaration(Node("a", 4, "all"), Node("b", 4, "all"))
    client.decide(state(queues, Work("x", "a", 6, running=True), Work("y", "b", 9)), pool)
    page.open("trends", pool=pool)
    page.find("canvas")
    client.decide(state(queues, Work("z", "b", 3, running=True)), pool)

    def ends(plot):
        script = """return Chart.getChart(document.querySelectorAll("canvas")[arguments[0]])
            ?.data.datasets.map(({ label, data }) => [label, data[0].y, data.at(-1).y])"""
        return page.run(script, plot)

    until(lambda: ends(0) == [["a", 6, 0], ["b", 0, 3], ["Quota", 8, 8]], "use is plotted")
    until(lambda: ends(1) == [["a", 0, 0], ["b", 1, 0]], "waiting is plotted")


def verdicts_side_by_side(page):
    rows = page.rows("Decisions")
    return {row["Workload"]: [row[side].split()[0] for side in ["kueue", "berth"]] for row in rows}


def test_the_playground_compares_profiles_and_makes_a_link(page):
    expected = {
        "ml/big": ["Preempt", "Wait"],
        "ml/train": ["Evict", "Left"],
        "ml/tune": ["Wait", "Admit"],
    }
    page.open("playground")
    page.click("button", "Load an example")
    assert verdicts_side_by_side(page) == expected

    page.click("button", "Make a link")
    link = page.find(".link input").get_property("value")
    page.driver.get("about:blank")
    page.driver.get(link)
    assert verdicts_side_by_side(page) == expected

    page.driver.get(link[:-40])
    page.see("may have been cut short")


def test_the_playground_has_every_profile(page):
    page.open("playground")
    page.find("select")
    listed = berth("policy", "show").stdout
    assert sorted(set(page.texts("option"))) == sorted(re.findall(r"^([a-z-]+) ", listed, re.M))


def test_the_playground_names_a_mistake_and_reads_files_as_they_are_saved(page, tmp_path):
    page.open("playground")
    page.click("textarea")
    page.press(Keys.CONTROL, "a", Keys.NULL, "kind: [", Keys.CONTROL, Keys.ENTER)
    page.see("broken YAML", ".notice.bad")

    pending = tmp_path / "pending.json"
    pending.write_text(manifests(Job("a", 1)), encoding="utf-16")
    queues = tmp_path / "queues.yaml"
    text = STORY[0].read_text().replace("research", "other").replace("a100", "h100")
    queues.write_text(text, encoding="utf-8-sig", newline="\r\n")
    page.find("input[type=file]").send_keys(f"{pending}\n{queues}")
    assert verdicts_side_by_side(page) == {"ml/a": ["Admit", "Admit"]}


def test_hostile_names_stay_text_in_every_view(page, client):
    cluster = kai_snapshot(gang(HOSTILE, 0.5, HOSTILE, ""), nodes=[HOSTILE])
    cluster.queues[0].name = HOSTILE
    cluster.workloads[0].group.min_pods = 1
    client.decide(cluster, HOSTILE)

    def check(selector):
        page.see(HOSTILE, selector)
        for width in (1400, 390):
            page.resize(width, 900)
            until(lambda: fits_its_window(page), f"{selector} fits in {width} pixels")
        assert page.count("main img, main script") == 0

    page.open("overview")
    check("td.lead")
    page.click("td.lead a", HOSTILE)
    check(".branch")
    page.click("nav a", "Nodes")
    page.click(".node")
    check("aside")
    page.click("nav a", "Decisions")
    check(".feed")
    page.click("td.lead a", f"ml/{HOSTILE}")
    check(".verdict-card h2")
    page.click("nav a", "Trends")
    page.find("canvas")
    check("select")
    page.open("why", pool="story", workload=HOSTILE)
    check(".empty")
    assert page.run("return window.harmed") is None


def test_the_policy_lets_no_string_become_markup_or_code(page):
    page.open("overview")
    attempt = """try { document.body.innerHTML = "<b>x</b>" } catch (error) { return error.name }"""
    assert page.run(attempt) == "TypeError"
    assert any("TrustedHTML" in complaint for complaint in page.complaints())


def test_keys_change_the_view_and_the_theme(page):
    def ground():
        return page.run("return getComputedStyle(document.body).backgroundColor")

    page.prefer("light")
    page.open("overview")
    page.press("4")
    page.see("Decisions", "h1")
    light = ground()
    page.press("t")
    page.driver.refresh()
    dark = ground()
    assert dark != light

    page.press("t")
    assert ground() == light
    page.prefer("dark")
    until(lambda: ground() == dark, "it follows the system again")
    page.press("?")
    page.see("Go to a view", "dialog[open]")
    page.press(Keys.ESCAPE)
    assert page.count("dialog[open]") == 0


@pytest.mark.parametrize(
    ("view", "params", "words"),
    [
        ("nowhere", {}, "Nothing is here"),
        ("queues", {"pool": "nowhere"}, 'There is no pool "nowhere"'),
        ("queues", {"pool": "story", "at": 1}, "no longer kept"),
        ("nodes", {"pool": "story", "sequence": "x"}, "cannot be followed"),
        ("nodes", {"pool": "story"}, "has no nodes"),
    ],
)
def test_an_address_with_nothing_to_show_says_why(page, view, params, words):
    page.open(view, **params)
    page.see(words)


def test_the_document_stays_small_with_ten_thousand_workloads(page, client, pool):
    client.profile = "volcano"
    client.decide(large_snapshot(), pool, shadow=True)
    for view, words in [
        ("queues", "team-000"),
        ("nodes", "on 1,000 nodes"),
        ("decisions", "50 of 5,000"),
        ("why", "50 of 5,000"),
    ]:
        page.open(view, pool=pool)
        page.see(view.title(), "h1")
        page.see(words)
        assert page.count("*") < 2500, view
        assert page.count(".node") == (NODES if view == "nodes" else 0)

    page.click("button", "Next")
    page.see("100 of 5,000")
    page.press("/")
    page.press("job-09999")
    assert page.texts("td.lead") == ["ml/job-09999"]


def test_a_quiet_pool_is_shown_after_its_entries_are_trimmed(site, browser):
    site.start_redis()
    browser.url = start_http_broker(site, "--keep-for=100ms").url
    site.start_worker()
    client = site.connect()
    quiet = client.decide(snapshot(Job("patient", 9)), "quiet", shadow=True)

    until(lambda: client.status().history.trimmed_through >= quiet.sequence, "it is trimmed")
    browser.open("why", pool="quiet")
    browser.click("td.lead a", "ml/patient")
    browser.see("It waits")
    browser.see("all the history that is kept")
    browser.open("decisions", pool="quiet")
    browser.see("No decisions")


def test_history_with_no_pool_is_pointed_to(site, browser):
    site.start_redis()
    browser.url = start_http_broker(site).url
    browser.open("overview")
    browser.see("No pools yet")
    assert "under Decisions" not in browser.texts("main")[0]

    site.connect().publish(snapshot())
    site.berth("pool forget", "lab")
    browser.see("What history has is under Decisions")


def test_it_asks_for_a_token_and_tells_of_each_part_that_is_missing(site, browser):
    site.start_redis()
    browser.url = start_http_broker(site, f"--tokens={write_tokens(site.folder)}").url
    browser.open("overview")
    browser.see("needs a token")
    browser.press(WRONG_TOKEN, Keys.ENTER)
    browser.see("does not know that token")
    browser.press(Keys.CONTROL, "a", Keys.NULL, TOKENS["read"], Keys.ENTER)
    browser.see("No pools yet")
    browser.see("No worker is running")

    browser.driver.refresh()
    browser.see("No pools yet")
    addresses = browser.run(
        "return [location.href, ...performance.getEntries().map((e) => e.name)]"
    )
    assert TOKENS["read"] not in json.dumps(addresses)
    assert all(each.startswith(browser.url) for each in addresses if "://" in each)

    site.redis_server.stop()
    browser.press("2")
    browser.see("The broker is not ready")
    site.start_redis()
    browser.see("No pools yet")
    site.broker.stop()
    browser.press("3")
    browser.see("The broker cannot be reached")
