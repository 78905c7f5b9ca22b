import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

EXPERTS, RECORDINGS = 20, 12
SERVER = """
import socket, sys, pathlib, uvicorn
from intone.db.store import Store
from intone.ui.server import create_app
app = create_app(Store.open(pathlib.Path(sys.argv[1])), gradio=False)
uvicorn.Server(uvicorn.Config(app, log_level="error")).run([socket.socket(fileno=int(sys.argv[2]))])
"""


@pytest.mark.parametrize("storage", ["sqlite"], indirect=True)
def test_twenty_experts_lose_and_double_nothing_when_the_server_is_killed(lead, tone, tmp_path):
    lead.configure(raters_each=EXPERTS)
    lead.add(range(RECORDINGS), audio=lambda n: tone(n, seconds=0.05))
    names = [f"Expert {number:02}" for number in range(EXPERTS)]
    links = dict(zip(names, lead.invite(*names), strict=True))
    lead.post("/start")
    acknowledged, in_doubt, midway = {}, {}, threading.Event()

    def rate(name, url):
        with httpx.Client(base_url=url + links[name], timeout=120, trust_env=False) as client:
            if name in in_doubt:  # As a browser would, not knowing whether it arrived.
                client.post(**in_doubt.pop(name)).raise_for_status()
            card = client.get("queue").json()["current"]
            while card:
                time.sleep(0.03)
                number = int(card["passage"].split()[1])
                fluency = (number + names.index(name)) % 11
                in_doubt[name] = {"url": f"ratings/{card['id']}", "json": {"fluency": fluency}}
                card = client.post(**in_doubt[name]).raise_for_status().json()["current"]
                del in_doubt[name]
                acknowledged[name, f"r{number:03}"] = fluency
                if len(acknowledged) >= EXPERTS * RECORDINGS // 2:
                    midway.set()

    def serve(until):
        with ThreadPoolExecutor(EXPERTS) as pool:
            with socket.create_server(("127.0.0.1", 0)) as listener:
                url, descriptor = f"http://127.0.0.1:{listener.getsockname()[1]}", listener.fileno()
                command = [sys.executable, "-c", SERVER, tmp_path / "store", str(descriptor)]
                server = subprocess.Popen(command, pass_fds=[descriptor])
            clients = [pool.submit(rate, name, url) for name in names]
            try:
                until(clients)
            finally:
                server.kill()
                server.wait()
        return [client.exception() for client in clients]

    def stored():
        return [((row["expert"], row["recording"]), float(row["fluency"])) for row in lead.table("ratings")]

    failures = serve(until=lambda clients: midway.wait(120))
    assert all(failure is None or isinstance(failure, httpx.TransportError) for failure in failures)
    assert EXPERTS * RECORDINGS // 2 <= len(acknowledged) <= len(stored()) < EXPERTS * RECORDINGS
    assert set(acknowledged.items()) <= set(stored())

    serve(until=lambda clients: [client.result() for client in clients])
    assert sorted(stored()) == [
        ((name, f"r{number:03}"), (number + index) % 11)
        for index, name in enumerate(names)
        for number in range(RECORDINGS)
    ]
