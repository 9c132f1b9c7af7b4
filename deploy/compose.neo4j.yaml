# Laid over compose.yaml, this keeps the books' graphs in Neo4j too. See COMPOSE_FILE in env.example.
x-worker: &worker
  environment:
    NEO4J_URI: bolt://neo4j:7687
    NEO4J_USERNAME: neo4j
    NEO4J_PASSWORD: ${NEO4J_PASSWORD:?set NEO4J_PASSWORD in .env}

services:
  # They do not wait for Neo4j, since an outage delays only the graph.
  worker: *worker
  worker-2: *worker

  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set NEO4J_PASSWORD in .env}
      NEO4J_dbms_usage__report_enabled: "false"
    volumes:
      - neo4j:/data
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687

volumes:
  neo4j:
