"""A slow, failing server on loopback, for the functions of tests/library/src/service.rs."""

import socketserver
import threading
from contextlib import contextmanager, suppress


class Server(socketserver.ThreadingTCPServer):
    """It answers a key in upper case. It does not know one that starts with `bad`, and hangs up on `crash`."""

    request_queue_size = 128

    def __init__(self, delay):
        super().__init__(("127.0.0.1", 0), Request)
        self.delay, self.port = delay, self.server_address[1]
        self.requests, self.in_flight, self.most_in_flight = [], 0, 0
        self.lock, self.was_asked, self.is_closing = threading.Lock(), threading.Event(), threading.Event()


class Request(socketserver.StreamRequestHandler):
    def handle(self):
        server, keys = self.server, self.rfile.readline().decode().split()
        with server.lock:
            server.requests.append(keys)
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
        server.was_asked.set()
        server.is_closing.wait(server.delay)
        with server.lock:
            server.in_flight -= 1
        if "crash" not in keys:
            with suppress(OSError):
                self.wfile.write(
                    " ".join("?" if key.startswith("bad") else key.upper() for key in keys).encode() + b"\n"
                )


@contextmanager
def serving(delay=0):
    with Server(delay) as server:
        (thread := threading.Thread(target=server.serve_forever, args=(0.01,))).start()
        try:
            yield server
        finally:
            server.is_closing.set()
            server.shutdown()
            thread.join()
