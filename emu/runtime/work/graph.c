#include "runtime/work/graph.h"

#include "base/alloc.h"
#include "runtime/state/handle.h"
#include "runtime/work/event.h"
#include "runtime/work/queue.h"

#include <stdlib.h>
#include <string.h>

bool node_set_has(const struct node_set *set, size_t index)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->indices[i] == index)
            return true;
    return false;
}

void node_set_add(struct node_set *set, size_t index)
{
    if (!node_set_has(set, index))
        *APPEND(set->indices, set->count) = index;
}

void node_set_add_all(struct node_set *set, const struct node_set *more)
{
    for (size_t i = 0; i < more->count; i++)
        node_set_add(set, more->indices[i]);
}

void node_set_remove(struct node_set *set, size_t index)
{
    size_t kept = 0;
    for (size_t i = 0; i < set->count; i++)
        if (set->indices[i] != index)
            set->indices[kept++] = set->indices[i];
    set->count = kept;
}

void node_set_free(struct node_set *set)
{
    free(set->indices);
    *set = (struct node_set){0};
}

struct graph *graph_new(void)
{
    return alloc_zeroed(1, sizeof(struct graph));
}

struct graph *graph_copy(const struct graph *graph)
{
    struct graph *const copy = graph_new();
    for (size_t i = 0; i < graph->node_count; i++) {
        graph_add(copy, &graph->nodes[i]->operation, &graph->nodes[i]->after);
        copy->nodes[i]->original_id = graph->nodes[i]->id;
    }
    return copy;
}

static void free_node(struct node *node)
{
    if (handle_peek(HANDLE_NODE, node->handle))
        handle_destroy(HANDLE_NODE, node->handle);
    operation_release(&node->operation);
    node_set_free(&node->after);
    free(node);
}

static void free_graph(void *object)
{
    struct graph *const graph = object;
    for (size_t i = 0; i < graph->node_count; i++)
        free_node(graph->nodes[i]);
    work_clock_free(&graph->last_launch);
    free(graph->nodes);
    free(graph);
}

void graph_destroy(struct graph *graph)
{
    if (graph->handle)
        handle_destroy(HANDLE_GRAPH, graph->handle);
    else
        free_graph(graph);
}

cudaGraph_t graph_handle(struct graph *graph)
{
    if (!graph->handle)
        graph->handle = handle_new(HANDLE_GRAPH, graph, free_graph);
    return graph->handle;
}

cudaGraphExec_t graph_executable_handle(struct graph *graph)
{
    return handle_new(HANDLE_EXECUTABLE, graph, free_graph);
}

struct node *graph_find_copy(const struct graph *copy, const struct node *original)
{
    /* It is at the same index, unless nodes have been removed. */
    for (size_t i = 0; i < copy->node_count; i++) {
        struct node *const node = copy->nodes[(original->index + i) % copy->node_count];
        if (node->original_id == original->id)
            return node;
    }
    return NULL;
}

cudaGraphNode_t graph_node_handle(struct node *node)
{
    if (!node->handle)
        node->handle = handle_new(HANDLE_NODE, node, NULL);
    return node->handle;
}

size_t graph_add(struct graph *graph, const struct operation *operation,
                 const struct node_set *after)
{
    static uint64_t last_id;
    struct node *const node = alloc_zeroed(1, sizeof *node);
    *node = (struct node){.operation = operation_keep(operation),
                          .graph = graph,
                          .index = graph->node_count,
                          .id = ++last_id};
    node_set_add_all(&node->after, after);
    *APPEND(graph->nodes, graph->node_count) = node;
    return node->index;
}

void graph_replace(struct node *node, const struct operation *operation)
{
    /* The new one may borrow from the old. */
    const struct operation kept = operation_keep(operation);
    operation_release(&node->operation);
    node->operation = kept;
}

void graph_remove(struct node *node)
{
    struct graph *const graph = node->graph;
    const size_t index = node->index;
    memmove(&graph->nodes[index], &graph->nodes[index + 1],
            (--graph->node_count - index) * sizeof(struct node *));
    free_node(node);
    for (size_t i = 0; i < graph->node_count; i++) {
        struct node_set *const after = &graph->nodes[i]->after;
        graph->nodes[i]->index = i;
        node_set_remove(after, index);
        for (size_t j = 0; j < after->count; j++)
            after->indices[j] -= after->indices[j] > index;
    }
}

bool graph_ends_in(const struct graph *graph, const struct node_set *last)
{
    bool *const is_followed = alloc_zeroed(graph->node_count, sizeof *is_followed);
    for (size_t i = 0; i < graph->node_count; i++)
        for (size_t j = 0; j < graph->nodes[i]->after.count; j++)
            is_followed[graph->nodes[i]->after.indices[j]] = true;
    bool ends = true;
    for (size_t i = 0; i < graph->node_count && ends; i++)
        ends = is_followed[i] || node_set_has(last, i);
    free(is_followed);
    return ends;
}

static bool is_ready(const struct node *node, const bool *done)
{
    for (size_t i = 0; i < node->after.count; i++)
        if (!done[node->after.indices[i]])
            return false;
    return !done[node->index];
}

/* Lists every node that is on no cycle, each after those that it depends on, for the caller to
 * free. One pass does it unless edges were added afterwards. */
static size_t *sort(const struct graph *graph, size_t *count)
{
    bool *const done = alloc_zeroed(graph->node_count, sizeof *done);
    size_t *const order = alloc_zeroed(graph->node_count, sizeof *order);
    *count = 0;
    for (size_t before = SIZE_MAX; *count != before;) {
        before = *count;
        for (size_t i = 0; i < graph->node_count; i++) {
            if (!is_ready(graph->nodes[i], done))
                continue;
            done[i] = true;
            order[(*count)++] = i;
        }
    }
    free(done);
    return order;
}

bool graph_has_cycle(const struct graph *graph)
{
    for (size_t i = 0; i < graph->node_count; i++) {
        const struct operation *const operation = &graph->nodes[i]->operation;
        if (operation->type == cudaGraphNodeTypeGraph && graph_has_cycle(operation->child))
            return true;
    }
    size_t visited = 0;
    free(sort(graph, &visited));
    return visited < graph->node_count;
}

static bool is_chain(const struct graph *graph, const size_t *order)
{
    for (size_t i = 1; i < graph->node_count; i++)
        if (!node_set_has(&graph->nodes[order[i]]->after, order[i - 1]))
            return false;
    return true;
}

static cudaError_t issue_nodes(const struct graph *graph, struct work_clock *clock,
                               enum overlap overlap)
{
    size_t count = 0;
    size_t *const order = sort(graph, &count);
    struct work_clock *const ends = alloc_zeroed(count, sizeof *ends);
    cudaError_t status = cudaSuccess;
    overlap = is_chain(graph, order) ? overlap : OVERLAP_NOW;
    for (size_t i = 0; i < count && status == cudaSuccess; i++) {
        const struct node *const node = graph->nodes[order[i]];
        struct work_clock *const end = &ends[node->index];
        work_clock_join(end, clock);
        for (size_t j = 0; j < node->after.count; j++)
            work_clock_join(end, &ends[node->after.indices[j]]);
        if (!node->is_disabled)
            status = graph_issue(&node->operation, end, overlap);
    }
    for (size_t i = 0; i < count; i++) {
        work_clock_join(clock, &ends[i]);
        work_clock_free(&ends[i]);
    }
    free(ends);
    free(order);
    return status;
}

/* A graph never runs beside an earlier launch of itself. */
static cudaError_t issue_graph(struct graph *graph, struct work_clock *clock, enum overlap overlap)
{
    work_clock_join(clock, &graph->last_launch);
    const cudaError_t status = issue_nodes(graph, clock, overlap);
    work_clock_free(&graph->last_launch);
    work_clock_join(&graph->last_launch, clock);
    return status;
}

cudaError_t graph_issue(const struct operation *operation, struct work_clock *clock,
                        enum overlap overlap)
{
    const enum cudaGraphNodeType type = operation->type;
    if (type == cudaGraphNodeTypeGraph)
        return issue_graph(operation->child, clock, overlap);
    const bool has_event =
        type == cudaGraphNodeTypeEventRecord || type == cudaGraphNodeTypeWaitEvent;
    if (has_event && !handle_get(HANDLE_EVENT, operation->event))
        return HANDLE_ERROR;
    if (type == cudaGraphNodeTypeWaitEvent)
        event_join(operation->event, clock);
    else if (type != cudaGraphNodeTypeEmpty)
        queue_add(operation, clock, overlap);
    if (type == cudaGraphNodeTypeEventRecord)
        event_note_record(operation->event, clock);
    return cudaSuccess;
}
