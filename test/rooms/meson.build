test('rooms', find_program('python3'), args: files('test_rooms.py'), suite: 'tools', timeout: 120)
