// The least that a Worker can do for a tool call: the ceiling of the runtime itself.
export default {
  async fetch(request) {
    const { id, params } = await request.json();
    return Response.json({ jsonrpc: "2.0", id, result: { content: [{ type: "text", text: params.arguments.text }] } });
  },
};
