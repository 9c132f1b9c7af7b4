# enable-template
# Temporal's server, with its four services in one process, on PostgreSQL. Compose and the cluster benchmark both start
# it from this file, which the server fills in from its environment.
{{- $port := env "FRONTEND_GRPC_PORT" | default "7233" | int }}

log:
  stdout: true
  level: warn

persistence:
  defaultStore: temporal
  visibilityStore: temporal_visibility
  # The number is fixed when the database is first used.
  numHistoryShards: 16
  datastores:
    {{- range $database, $connections := dict "temporal" 10 "temporal_visibility" 4 }}
    {{ $database }}:
      sql:
        pluginName: postgres12
        databaseName: {{ $database }}
        connectAddr: {{ env "SQL_HOST" }}:{{ env "SQL_PORT" }}
        connectProtocol: tcp
        user: {{ env "SQL_USER" }}
        password: {{ env "SQL_PASSWORD" | quote }}
        # For each service. Together they stay under PostgreSQL's usual limit of 100.
        maxConns: {{ $connections }}
        maxIdleConns: {{ $connections }}
        maxConnLifetime: 1h
    {{- end }}

global:
  membership:
    maxJoinDuration: 30s
    broadcastAddress: 127.0.0.1

# They take eight ports in a row. Only the first is for workers and commands.
services:
  {{- range $n, $service := list "frontend" "history" "matching" "worker" }}
  {{ $service }}:
    rpc:
      grpcPort: {{ add $port $n }}
      membershipPort: {{ add $port $n 4 }}
      bindOnIP: {{ env "BIND_ON_IP" | default "127.0.0.1" }}
  {{- end }}

clusterMetadata:
  failoverVersionIncrement: 10
  masterClusterName: active
  currentClusterName: active
  clusterInformation:
    active:
      enabled: true
      initialFailoverVersion: 1
      rpcName: frontend
      rpcAddress: 127.0.0.1:{{ $port }}

dynamicConfigClient:
  filepath: {{ env "DYNAMIC_CONFIG_FILE_PATH" | quote }}
  pollInterval: 60s
