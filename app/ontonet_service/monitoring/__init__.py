"""What an operator watches: health, request logs and Prometheus metrics."""
