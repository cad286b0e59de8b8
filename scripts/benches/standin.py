"""The stand-in site with one author, for the benchmarks that need Haokan."""

import contextlib
import json
import subprocess
from datetime import datetime
from itertools import pairwise
from urllib.request import Request, urlopen


@contextlib.contextmanager
def serving(*command):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server
        finally:
            server.kill()


class StandIn:
    """Runs until `stack` is closed."""

    def __init__(self, stack, videos, size):
        server = stack.enter_context(serving("reelkeep-site", f"--media-size={size}"))
        self.url = json.loads(server.stdout.readline())["url"]
        author = json.loads(self.control("authors", "POST", {"name": "围棋课堂", "ordinary": videos}))
        self.link = author["link"]
        self.videos = json.loads(self.control(f"authors/{author['id']}/videos"))

    def control(self, route, method="GET", body=None):
        data = body and json.dumps(body).encode()
        with urlopen(Request(f"{self.url}/_control/{route}", data, method=method)) as reply:
            return reply.read()

    def forget_requests(self):
        self.control("requests", "DELETE")

    def request_times(self):
        return [datetime.fromisoformat(request["at"]) for request in json.loads(self.control("site-requests"))]

    def gaps(self):
        return [(later - earlier).total_seconds() for earlier, later in pairwise(self.request_times())]

    def is_saved_once(self, folder):
        """Whether each video is somewhere under `folder`, once and as it was served."""
        return all(
            [file.read_bytes() for file in folder.rglob(f"*{video['id']}*")]
            == [self.control(f"videos/{video['id']}/media")]
            for video in self.videos
        )
