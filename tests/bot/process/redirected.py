"""`python -m tests.bot.process.redirected PORT MODULE ARGUMENT…` runs a module on the loopback.

discord.py is pointed at that port, and any address that is not on this machine is refused.
"""

import runpy
import socket
import sys

import discord
import yarl

LOOPBACK = ("127.0.0.1", "::1", "localhost")


def _only_loopback(function, host_in):
    def guarded(*arguments, **options):
        if (host := host_in(*arguments)) not in LOOPBACK:
            raise PermissionError(f"{host} is not on the loopback")
        return function(*arguments, **options)

    return guarded


def _host_of(sock, address):
    return address[0] if sock.family in (socket.AF_INET, socket.AF_INET6) else "localhost"


def redirect(port):
    socket.getaddrinfo = _only_loopback(socket.getaddrinfo, lambda host, *_: host)
    socket.socket.connect = _only_loopback(socket.socket.connect, _host_of)
    socket.socket.connect_ex = _only_loopback(socket.socket.connect_ex, _host_of)
    discord.http.Route.BASE = f"http://127.0.0.1:{port}/api/v10"
    discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(f"ws://127.0.0.1:{port}/")


if __name__ == "__main__":
    _, port, *sys.argv = sys.argv
    redirect(port)
    runpy.run_module(sys.argv[0], run_name="__main__")
