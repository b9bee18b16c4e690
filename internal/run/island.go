package run

import "context"

// Migrating is a search whose individuals can travel, in parcels of bytes.
type Migrating interface {
	// Emigrants packs its best individuals, or as many of them all as fit the limit. It returns nil if it has none.
	Emigrants(limit int, all bool) ([]byte, error)
	// Accept takes what is of use in some parcels, and scores it afresh. It counts those that are malformed.
	Accept(ctx context.Context, parcels [][]byte) (malformed int, err error)
}

// Island ties a search on a worker to the others of its job.
type Island interface {
	// CommonSeed is the same on all of them.
	CommonSeed() uint64
	// Trade is called before each step. It waits for nothing, and most often does nothing.
	Trade(ctx context.Context, search Migrating, status Status) error
	// Leave is called after the last.
	Leave(search Migrating, status Status, stopped Stop) error
}

// The ties travel in a context, since the public options should not name what only gpreg's own command can supply.
type (
	islandKey  struct{}
	clusterKey struct{}
)

// AsIsland makes the searches under a context parts of a job on a cluster.
func AsIsland(ctx context.Context, island Island) context.Context {
	return context.WithValue(ctx, islandKey{}, island)
}

// IslandOf returns what AsIsland was given, or nil.
func IslandOf(ctx context.Context) Island {
	island, _ := ctx.Value(islandKey{}).(Island)
	return island
}

// OnCluster sends the searches under a context to a cluster.
func OnCluster(ctx context.Context, cluster Cluster) context.Context {
	return context.WithValue(ctx, clusterKey{}, cluster)
}

// ClusterOf returns what OnCluster was given, or nil.
func ClusterOf(ctx context.Context) Cluster {
	cluster, _ := ctx.Value(clusterKey{}).(Cluster)
	return cluster
}
