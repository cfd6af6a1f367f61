// Collectives that move data. Each has a form for a team, and an older one for an active set.
#include "shmem/collectives.hpp"

#include "shmem/api/define.hpp"

namespace tally::detail::shmem {
namespace {

// `rest` is the arguments between the source and the active set.
template <class Call>
struct two_forms {
  int operator()(site in, shmem_team_t team, void* dest, const void* source, auto... rest) const {
    Call{}(in, members_of(in, team), {dest, source}, rest...);
    return 0;
  }
  void operator()(site in, void* dest, const void* source, size_t nelems, int start, int log_stride,
                  int size, long* p_sync) const {
    Call{}(in, members_of(in, start, log_stride, size, p_sync), {dest, source}, nelems);
  }
};

template <counts Rule>
struct collecting {
  void operator()(site in, group& members, buffers data, size_t nelems) const {
    collect(in, members, data, nelems, Rule);
  }
};

struct exchanging {
  void operator()(site in, group& members, buffers data, size_t nelems) const {
    all_to_all(in, members, data, 1, 1, nelems);
  }
};

constexpr two_forms<collecting<counts::any>> on_collect;
constexpr two_forms<collecting<counts::equal>> on_fcollect;
constexpr two_forms<exchanging> on_alltoall;

int on_alltoalls(site in, shmem_team_t team, void* dest, const void* source, ptrdiff_t dst,
                 ptrdiff_t sst, size_t nelems) {
  all_to_all(in, members_of(in, team), {dest, source}, dst, sst, nelems);
  return 0;
}

void on_alltoalls(site in, void* dest, const void* source, ptrdiff_t dst, ptrdiff_t sst,
                  size_t nelems, int start, int log_stride, int size, long* p_sync) {
  all_to_all(in, members_of(in, start, log_stride, size, p_sync), {dest, source}, dst, sst, nelems);
}

int on_broadcast(site in, shmem_team_t team, void* dest, const void* source, size_t nelems,
                 int root) {
  broadcast(in, members_of(in, team), {dest, source}, nelems, root, root_dest::written);
  return 0;
}

void on_broadcast(site in, void* dest, const void* source, size_t nelems, int root, int start,
                  int log_stride, int size, long* p_sync) {
  broadcast(in, members_of(in, start, log_stride, size, p_sync), {dest, source}, nelems, root,
            root_dest::untouched);
}

void on_barrier(site in, auto... set) { barrier(in, members_of(in, set...)); }
void on_sync(site in, auto... set) { synchronize(in, members_of(in, set...)); }

template <reduce_op Op>
constexpr auto on_team = []<class T>(site in, shmem_team_t team, T* dest, const T* source,
                                     size_t nreduce) {
  reduce(in, members_of(in, team), {dest, source}, nreduce, {Op, tally_shmem::kind_of<T>::value});
  return 0;
};

template <reduce_op Op>
constexpr auto on_set = []<class T>(site in, T* dest, const T* source, int nreduce, int start,
                                    int log_stride, int size, T* /*p_wrk*/, long* p_sync) {
  reduce(in, members_of(in, start, log_stride, size, p_sync), {dest, source},
         static_cast<size_t>(nreduce), {Op, tally_shmem::kind_of<T>::value});
};

constexpr auto on_and_reduce = on_team<reduce_op::bit_and>;
constexpr auto on_or_reduce = on_team<reduce_op::bit_or>;
constexpr auto on_xor_reduce = on_team<reduce_op::bit_xor>;
constexpr auto on_max_reduce = on_team<reduce_op::max>;
constexpr auto on_min_reduce = on_team<reduce_op::min>;
constexpr auto on_sum_reduce = on_team<reduce_op::sum>;
constexpr auto on_prod_reduce = on_team<reduce_op::prod>;
constexpr auto on_and_to_all = on_set<reduce_op::bit_and>;
constexpr auto on_or_to_all = on_set<reduce_op::bit_or>;
constexpr auto on_xor_to_all = on_set<reduce_op::bit_xor>;
constexpr auto on_max_to_all = on_set<reduce_op::max>;
constexpr auto on_min_to_all = on_set<reduce_op::min>;
constexpr auto on_sum_to_all = on_set<reduce_op::sum>;
constexpr auto on_prod_to_all = on_set<reduce_op::prod>;

}  // namespace
}  // namespace tally::detail::shmem

// NOLINTNEXTLINE(readability-identifier-naming): the parameters have the specification's names
TALLY_SHMEM_ALL_COLLECTIVES(TALLY_DEFINE_TYPED)
