"""Tokens and certificates, made for one test run."""

import secrets
import ssl
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROLES = ["read", "publish", "admin"]  # each includes those before it

# By their holders' names. The first three are named after their roles.
TOKENS = {name: secrets.token_urlsafe(24) for name in [*ROLES, "stranger"]}
WRONG_TOKEN = secrets.token_urlsafe(24)


def write_tokens(folder):
    path = folder / "tokens"
    path.write_text(
        f"read     read    {TOKENS['read']}\n"
        f"publish  publish {TOKENS['publish']} lab east-*\n"
        f"stranger publish {TOKENS['stranger']} elsewhere\n"
        f"admin    admin   {TOKENS['admin']}\n"
    )
    return path


def openssl(*arguments):
    subprocess.run(["openssl", *map(str, arguments)], check=True, capture_output=True)


@dataclass
class Identity:
    certificate: Path
    key: Path

    def flags(self):
        return [f"--tls-cert={self.certificate}", f"--tls-key={self.key}"]


class Authority:
    """A root; or with a parent, one whose certificate goes into the chain of all it issues."""

    def __init__(self, folder, name, parent=None):
        self.folder = folder
        self.name = name
        self.chain = ""
        self.own = None
        self.own = (parent or self).issue(name, "basicConstraints=critical,CA:TRUE")
        if parent:
            self.chain = self.own.certificate.read_text()
        self.flag = f"--tls-ca={self.own.certificate}"

    def issue(self, name, *extensions, key="ec"):
        stem = self.folder / f"{self.name}-{name}"
        made = Identity(Path(f"{stem}.pem"), Path(f"{stem}.key"))
        command = ["req", "-x509", "-config", "/dev/null", "-noenc", "-subj", f"/CN={name}"]
        command += ["-newkey", key, "-keyout", made.key, "-out", made.certificate]
        if key == "ec":
            command += ["-pkeyopt", "ec_paramgen_curve:P-256"]
        if self.own:
            command += ["-CA", self.own.certificate, "-CAkey", self.own.key]
        for extension in extensions or [f"subjectAltName=DNS:{name}"]:
            command += ["-addext", extension]
        openssl(*command)
        made.certificate.write_text(made.certificate.read_text() + self.chain)
        return made

    def context(self, identity=None):
        """For a client that trusts this authority."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(self.own.certificate)
        if identity:
            context.load_cert_chain(identity.certificate, identity.key)
        return context
