"""A stand-in for a Hugging Face Space: a bare checkout, its variables, and nginx in front with HTTPS."""

import os
import shutil
import ssl
import subprocess
import sysconfig
import time
import venv
from contextlib import contextmanager, suppress
from importlib.metadata import distribution
from pathlib import Path

import httpx
from packaging.requirements import Requirement

from tests.postgresql import free_port, need

ROOT = Path(__file__).parents[2]
SECRET = "the owner's long secret"

_NGINX = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
  access_log off; client_max_body_size 0;
  client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path f; uwsgi_temp_path u; scgi_temp_path s;
  server {{
    listen 127.0.0.1:{outer} ssl; ssl_certificate certificate.pem; ssl_certificate_key key.pem;
    location / {{
      proxy_pass http://127.0.0.1:{inner}; proxy_http_version 1.1; proxy_buffering off;
      proxy_set_header Host $http_host; proxy_set_header X-Forwarded-Proto https;
      proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
    }}
  }}
}}
"""


def requirements():
    return [line for line in (ROOT / "requirements.txt").read_text().splitlines() if line[0] not in "#-"]


def check_out(folder):
    """Copies the files that git keeps, as they are now."""
    listed = subprocess.check_output(["git", "ls-files", "-zco", "--exclude-standard"], cwd=ROOT, text=True)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    return folder


def python_with_only_requirements(folder):
    """A new environment, into which the installed packages that requirements.txt brings are linked."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    wanted, seen = list(map(Requirement, requirements())), set()
    while wanted:
        requirement = wanted.pop()
        if (key := (requirement.name, *requirement.extras)) in seen:
            continue
        seen.add(key)
        found = distribution(requirement.name)
        for top in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
            with suppress(FileExistsError):
                (packages / top).symlink_to(found.locate_file(top))
        for needed in map(Requirement, found.requires or ()):
            extras = {"", *requirement.extras}
            if not needed.marker or any(needed.marker.evaluate({"extra": extra}) for extra in extras):
                wanted.append(needed)
    return folder / "bin" / "python"


class Space:
    def __init__(self, folder, python):
        self.checkout, self._python = check_out(folder / "app"), python
        self.disk, self.log, self.certificate = folder / "disk", folder / "log", folder / "certificate.pem"
        self.port, self.outer_port = free_port(), free_port()
        self.url = f"https://127.0.0.1:{self.outer_port}"

    def client(self):
        trust = ssl.create_default_context(cafile=self.certificate)
        return httpx.Client(base_url=self.url, verify=trust, timeout=120, trust_env=False)

    def owner(self):
        client = self.client()
        assert "Secure" in client.post("/sign-in", data={"secret": SECRET}).headers["set-cookie"]
        return client

    @contextmanager
    def running(self, **variables):
        """At the end the server is killed without warning, and its disk is wiped."""
        self.disk.mkdir()
        environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("INTONE_")},
            "SYSTEM": "spaces",
            "SPACE_ID": "school/intone",
            "SPACE_HOST": f"127.0.0.1:{self.outer_port}",
            "GRADIO_SERVER_NAME": "127.0.0.1",
            "GRADIO_SERVER_PORT": str(self.port),
            "GRADIO_SSR_MODE": "true",
            "XDG_DATA_HOME": str(self.disk),
            "TMPDIR": str(self.disk),
            "INTONE_OWNER_SECRET": SECRET,
            **variables,
        }
        environment.pop("GRADIO_TEMP_DIR", None)
        with self.log.open("ab") as log:
            server = subprocess.Popen(
                [self._python, "app.py"], cwd=self.checkout, env=environment, stdout=log, stderr=log
            )
        try:
            with self.client() as client:
                while not _healthy(client):
                    assert server.poll() is None, self.log.read_text()
                    time.sleep(0.2)
            yield server
        finally:
            server.kill()
            server.wait()
            shutil.rmtree(self.disk)


def _healthy(client):
    with suppress(httpx.ConnectError):
        return client.get("/health").status_code != 502


@contextmanager
def behind_proxy(folder, python):
    nginx, space = need("nginx", "/usr/sbin"), Space(folder, python)
    certify = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem -subj /CN=space -addext"
    command = [need("openssl"), *certify.split(), "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    (folder / "nginx.conf").write_text(_NGINX.format(outer=space.outer_port, inner=space.port))
    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "nginx.log"]) as proxy:
        try:
            yield space
        finally:
            proxy.terminate()
