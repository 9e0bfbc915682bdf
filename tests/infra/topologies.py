TWO = """
[regions.alpha]
id = 0
aws = "us-east-1"

[regions.bravo]
id = 1
aws = "us-west-2"
size = { api_tasks = 7, worker_tasks = 3, cache_shards = 5, cache_node = "cache.r7g.xlarge", kafka_ckus = 4 }
"""

SAGEMAKER = '[ranking]\nsagemaker_endpoint = "Ranker"\n'

# Written first, since the file's order must not matter.
THREE = '[regions.celtic]\nid = 2\naws = "eu-west-1"\n' + TWO + SAGEMAKER

OWN_CASSANDRA_BY_GEOGRAPHY = f"""{TWO}
[regions.alpha.cassandra]
hosts = ["a.db.example.com"]
datacenter = "dc-a"

[regions.bravo.cassandra]
hosts = ["b.db.example.com"]
datacenter = "dc-b"

[cloud]
routing = "geography"

[feed]
webhook_url = "https://push.example.com/"
max_image_bytes = 1000

[signals]
traced_share = 0.5

[ranking]
scorer_url = "https://scorer.example.com/"
scorer_token = "s3cret-in-the-topology"
"""
