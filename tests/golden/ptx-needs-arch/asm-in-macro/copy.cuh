// cp.async.commit_group closes a batch.
#define COMMIT() asm volatile("cp.async.commit_group;")
