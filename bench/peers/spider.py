"""Scrapy over the given seeds: spider.py links|extract OUT.jsonl URL..."""

import sys
from urllib.parse import urlsplit

import scrapy
from scrapy.crawler import CrawlerProcess

mode, out, *seeds = sys.argv[1:]
if mode == "extract":
    import trafilatura
origins = tuple(f"http://{urlsplit(seed).netloc}/" for seed in seeds)


class Spider(scrapy.Spider):
    name = "bench"

    async def start(self):
        for seed in seeds:
            yield scrapy.Request(seed)

    def parse(self, response):
        item = {"url": response.url, "title": response.css("title::text").get()}
        if mode == "extract":
            item["text"] = trafilatura.extract(response.text, url=response.url, fast=True)
        yield item
        for href in set(response.css("a::attr(href)").getall()):
            url = response.urljoin(href)
            if url.startswith(origins):
                yield scrapy.Request(url)


process = CrawlerProcess(
    {
        "CONCURRENT_REQUESTS": 40,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 2,
        "DOWNLOAD_DELAY": 0,
        "FEEDS": {out: {"format": "jsonlines"}},
        "LOG_LEVEL": "ERROR",
        "ROBOTSTXT_OBEY": True,
        "TELNETCONSOLE_ENABLED": False,
    }
)
process.crawl(Spider)
process.start()
