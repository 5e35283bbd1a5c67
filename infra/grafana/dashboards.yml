apiVersion: 1
providers:
  - name: gleaner
    options:
      path: /etc/grafana/dashboards
