"""Real SSH keys, and a time-stamp authority on the loopback interface."""

import os
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from asn1crypto import cms, tsp

AUTHORITY_CONFIG = """
[tsa]
default_tsa = ours
[ours]
serial = serial
signer_cert = root.pem
signer_key = root.key
signer_digest = sha256
default_policy = 1.2.3.4
digests = sha256
ess_cert_id_alg = sha256
"""


def run_shell(command, directory, stdin=b""):
    environment = {name: value for name, value in os.environ.items() if name != "OPENSSL_CONF"}
    return subprocess.run(
        command, shell=True, cwd=directory, env=environment, input=stdin, capture_output=True, check=True
    ).stdout


class SigningKeys:
    def __init__(self, directory):
        self.directory, self.signers, self.roots = directory, directory / "allowed_signers", directory / "root.pem"
        for name in ("statistician", "custodian", "stranger"):
            run_shell(f"ssh-keygen -q -t ed25519 -N '' -C {name} -f {name}", directory)
        self.signers.write_text(
            "".join(f"{name} {self.read_public_key(name)}" for name in ("statistician", "custodian"))
        )
        (directory / "tsa.cnf").write_text(AUTHORITY_CONFIG)
        run_shell(
            "openssl req -x509 -newkey rsa:2048 -nodes -keyout rsa.key -days 1 -out rsa.pem -subj /CN=test-rsa "
            "-addext extendedKeyUsage=critical,timeStamping -addext keyUsage=digitalSignature",
            directory,
        )
        for name in ("root", "other"):
            run_shell(
                f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout {name}.key -days 1 "
                f"-out {name}.pem -subj /CN=test-{name} -addext extendedKeyUsage=critical,timeStamping",
                directory,
            )

    def read_public_key(self, name):
        return (self.directory / f"{name}.pub").read_text()

    def get_signer_options(self, name):
        return {"key": self.directory / name, "signer": name}

    def create_reply(self, request):
        (self.directory / "request").write_bytes(request)
        return run_shell("openssl ts -reply -config tsa.cnf -queryfile request", self.directory)

    def sign_with_pss(self, reply, certificate="rsa.pem"):
        """Return `reply` signed again with RSA-PSS, which `openssl ts` cannot produce."""
        response = tsp.TimeStampResp.load(reply)
        token = run_shell(
            f"openssl cms -sign -binary -nodetach -outform DER -signer {certificate} -inkey rsa.key "
            "-keyopt rsa_padding_mode:pss -econtent_type id-smime-ct-TSTInfo",
            self.directory,
            stdin=response["time_stamp_token"]["content"]["encap_content_info"]["content"].parsed.dump(),
        )
        return tsp.TimeStampResp(
            {"status": {"status": "granted"}, "time_stamp_token": cms.ContentInfo.load(token)}
        ).dump()

    @contextmanager
    def start_authority(self):
        """Yield its URL and the requests that it received."""
        signing_keys, received = self, []

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                received.append(self.rfile.read(int(self.headers["Content-Length"])))
                self.send_response(200)
                self.end_headers()
                self.wfile.write(signing_keys.create_reply(received[-1]))

        with HTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            try:
                yield f"http://127.0.0.1:{server.server_port}/", received
            finally:
                server.shutdown()
