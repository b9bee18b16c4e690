package run

import "context"

// Migrating is a search whose individuals can travel, in parcels of bytes.
type Migrating interface {
	// Emigrants packs the best individuals or, with all, as many as fit the limit. It returns nil if there are none.
	Emigrants(limit int, all bool) ([]byte, error)
	// Accept takes the useful individuals of some parcels, and scores them afresh. It counts the malformed parcels.
	Accept(ctx context.Context, parcels [][]byte) (malformed int, err error)
}

// Island links a search on a worker to the other searches of its job, as in the island model.
type Island interface {
	// CommonSeed is the same on every island of the job.
	CommonSeed() uint64
	// Trade exchanges migrants before each step. It never waits, and most often has nothing to do.
	Trade(ctx context.Context, search Migrating, status Status) error
	// Leave is called after the last step.
	Leave(search Migrating, status Status, stopped Stop) error
}

// The cluster's hooks are passed in the context.Context, which keeps them out of the public options.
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
