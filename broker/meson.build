# The service: everything that needs a socket or Redis, the workers' side included.
service_sources = files(
  '../worker/replay/history.c',
  '../worker/replay/verify.c',
  '../worker/replica/agenda.c',
  '../worker/replica/cycle.c',
  '../worker/replica/held_pods.c',
  '../worker/replica/holds.c',
  '../worker/replica/new_holds.c',
  '../worker/replica/news.c',
  '../worker/replica/rendezvous.c',
  '../worker/replica/replica.c',
  '../worker/replica/sightings.c',
  'bus/endpoint.c',
  'bus/feed.c',
  'bus/rpc_client.c',
  'bus/rpc_link.c',
  'bus/rpc_server.c',
  'bus/socket.c',
  'client/producer.c',
  'ledger/blob.c',
  'ledger/commit.c',
  'ledger/inputs.c',
  'ledger/journal.c',
  'ledger/members.c',
  'ledger/pools.c',
  'ledger/readiness.c',
  'ledger/redis.c',
  'ledger/redis_url.c',
  'ledger/replication.c',
  'ledger/sentinel.c',
  'ledger/server_info.c',
  'process/child.c',
  'process/data_folder.c',
  'process/memory.c',
  'process/monitor.c',
  'process/signals.c',
  'process/supervisor.c',
  'service/broker.c',
  'service/dispatcher.c',
  'service/explain.c',
  'service/history.c',
  'service/methods.c',
  'service/outcomes.c',
  'service/snapshots.c',
  'service/status.c',
)

ledger_scripts = embed.process(
  'ledger/scripts/commit.lua',
  'ledger/scripts/heartbeat.lua',
  'ledger/scripts/leases.lua',
  'ledger/scripts/prelude.lua',
  'ledger/scripts/publish.lua',
)

# Debian's NNG and Mbed TLS come without pkg-config files.
service_libraries = [
  cc.find_library('mbedcrypto', has_headers: 'mbedtls/md.h'),
  cc.find_library('nng', has_headers: 'nng/nng.h'),
  dependency('hiredis'),
  dependency('libzstd'),
  dependency('threads'),
]

service_archive = static_library('service', service_sources, ledger_scripts,
  dependencies: [core, service_libraries])
service = declare_dependency(link_with: service_archive,
  include_directories: include_directories('.'), dependencies: service_libraries)
